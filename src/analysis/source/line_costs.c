#include "analysis/source/line_costs.h"

uint32_t hw_line_key(struct hw_line_costs *costs, struct hw_line line)
{
	if (line.file == HW_NONE || !line.line)
		line = (struct hw_line){line.function, HW_NONE, 0};
	return hw_intern_bytes(&costs->lines, &line, sizeof(line));
}

struct hw_line hw_line_of_key(const struct hw_line_costs *costs, uint32_t key)
{
	return *(const struct hw_line *)hw_interned(&costs->lines, key);
}

/** HW_NONE for a node that the view is not about. */
static uint32_t key_of_node(struct hw_line_costs *costs, uint32_t id)
{
	const struct hw_selection *selection = costs->selection;
	const struct hw_filters *filters = selection->filters;
	const struct hw_node *node = &selection->profile->calls.nodes.at[id];
	if (filters->functions.count && !selection->is_asked_for[node->function])
		return HW_NONE;
	if (filters->files.count &&
	    (node->file == HW_NONE || !selection->is_asked_file[node->file]))
		return HW_NONE;
	bool by_file = filters->files.count && !filters->functions.count;
	if (costs->key_of_node[id] == HW_NONE)
		costs->key_of_node[id] = hw_line_key(
			costs,
			(struct hw_line){by_file ? HW_NONE : hw_selection_function(selection, id),
					 node->file, node->line});
	return costs->key_of_node[id];
}

uint32_t hw_listed_leaf(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	// Asking for a runtime's function is asking not to look through it.
	const struct hw_node *nodes = selection->profile->calls.nodes.at;
	for (uint32_t node = bucket->innermost; node != bucket->node; node = nodes[node].parent)
		if (selection->is_asked_for[nodes[node].function])
			return bucket->innermost;
	return bucket->node;
}

static void add_part(struct hw_line_costs *costs, uint32_t key, const struct hw_bucket *bucket,
		     enum hw_part_kind kind, uint32_t id)
{
	uint32_t index = hw_map_number(&costs->parts_ids, hw_pair(key, bucket->group));
	hw_vec_extend(&costs->parts, (size_t)index + 1, 0);
	hw_line_parts *parts = &costs->parts.at[index];
	size_t at = 0;
	while (at < parts->count && (parts->at[at].kind != kind || parts->at[at].id != id))
		at++;
	if (at == parts->count)
		hw_vec_push(parts, (struct hw_line_part){.kind = kind, .id = id});
	parts->at[at].cpu_ns += bucket->times.in_state_ns[HW_RUNNING];
	parts->at[at].wall_ns += bucket->times.wall_ns;
	parts->at[at].samples += bucket->times.samples;
}

static void add_instruction_kind(struct hw_line_costs *costs, uint32_t key,
				 const struct hw_bucket *bucket)
{
	const struct hw_profile *profile = costs->selection->profile;
	uint32_t location = profile->calls.nodes.at[bucket->innermost].location;
	uint32_t row =
		location == HW_NONE ? HW_NONE : profile->calls.instruction_of_location[location];
	if (bucket->in_system)
		add_part(costs, key, bucket, HW_PART_SYSTEM, 0);
	// Uncorrected, a sample says nothing of the instruction that it fell on.
	else if (row != HW_NONE && hw_stored_instructions(profile)->at[row].kind != HW_NONE &&
		 !costs->selection->filters->no_skid_correction)
		add_part(costs, key, bucket, HW_PART_INSTRUCTIONS,
			 hw_stored_instructions(profile)->at[row].kind);
}

static void add_move(struct hw_line_costs *costs, const struct hw_bucket *bucket)
{
	const struct hw_node *nodes = costs->selection->profile->calls.nodes.at,
			     *to = &nodes[bucket->innermost];
	if (to->fell_at == HW_NONE || !bucket->times.samples)
		return;
	const struct hw_node *from = &nodes[to->fell_at];
	bool same_file = from->file == to->file;
	if (same_file && from->line == to->line)
		return;
	uint32_t from_key = key_of_node(costs, to->fell_at),
		 to_key = key_of_node(costs, bucket->innermost);
	if (from_key != HW_NONE)
		add_part(costs, from_key, bucket, HW_PART_MOVED_OUT, same_file ? to->line : 0);
	if (to_key != HW_NONE)
		add_part(costs, to_key, bucket, HW_PART_MOVED_IN, same_file ? from->line : 0);
}

static bool has_id(const hw_ids *ids, uint32_t id)
{
	hw_vec_each(listed, ids)
		if (*listed == id)
			return true;
	return false;
}

static bool lines_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct hw_line_costs *costs = context;
	const struct hw_node *nodes = costs->selection->profile->calls.nodes.at;
	HW_AUTO_FREE hw_ids passed = {0};
	bool is_own = false;
	for (uint32_t node = hw_listed_leaf(costs->selection, bucket), child = HW_NONE;
	     node != HW_NONE;
	     child = node, node = hw_selection_shown_node(costs->selection, nodes[node].parent)) {
		uint32_t key = key_of_node(costs, node),
			 function = hw_selection_function(costs->selection, node);
		if (key == HW_NONE || has_id(keys, key) || has_id(&passed, key))
			continue;
		if (costs->counted_for[function] == bucket) {
			hw_vec_push(&passed, key);
			add_part(costs, key, bucket, HW_PART_RECURSION, 0);
			continue;
		}
		costs->counted_for[function] = bucket;
		hw_vec_push(keys, key);
		is_own |= child == HW_NONE;
		if (child == HW_NONE)
			add_instruction_kind(costs, key, bucket);
		else
			add_part(costs, key, bucket,
				 nodes[child].inlined ? HW_PART_INLINED_CALLEE : HW_PART_CALLEE,
				 hw_selection_function(costs->selection, child));
	}
	add_move(costs, bucket);
	return is_own;
}

static const char *name_of(const struct hw_selection *selection, const struct hw_line_part *part)
{
	if (part->kind == HW_PART_INSTRUCTIONS)
		return hw_profile_text(selection->profile, part->id);
	return part->kind <= HW_PART_INLINED_CALLEE ? selection->names[part->id] : "";
}

/** Ids of functions and strings depend on the order in which threads happened to name them. */
static int largest_first(const void *a_part, const void *b_part, void *context)
{
	const struct hw_line_costs *costs = context;
	const struct hw_line_part *a = a_part, *b = b_part;
	if (a->wall_ns != b->wall_ns)
		return HW_COMPARE(b->wall_ns, a->wall_ns);
	int order = strcmp(name_of(costs->selection, a), name_of(costs->selection, b));
	return order ? order : HW_COMPARE(a->id, b->id);
}

void hw_line_costs_init(struct hw_line_costs *costs, const struct hw_query *query)
{
	*costs = (struct hw_line_costs){
		.selection = query->selection,
		.key_of_node = hw_new_ids(query->selection->profile->calls.nodes.count),
		.counted_for = hw_new_array(const struct hw_bucket *,
					    query->selection->profile->calls.functions.count)};
	hw_tally_init(&costs->tally, query, lines_of, costs);
	hw_vec_each(parts, &costs->parts)
		if (parts->count)
			qsort_r(parts->at, parts->count, sizeof(*parts->at), largest_first, costs);
}

void hw_line_costs_deinit(struct hw_line_costs *costs)
{
	hw_tally_deinit(&costs->tally);
	hw_interner_deinit(&costs->lines);
	hw_map_deinit(&costs->parts_ids);
	hw_vec_each(parts, &costs->parts)
		hw_vec_deinit(parts);
	hw_vec_deinit(&costs->parts);
	free(costs->key_of_node);
	free((void *)costs->counted_for);
}

const hw_line_parts *hw_line_parts_of(const struct hw_line_costs *costs, uint32_t key,
				      uint32_t group)
{
	static const hw_line_parts none;
	uint32_t index = hw_map_get(&costs->parts_ids, hw_pair(key, group));
	return index == HW_NONE ? &none : &costs->parts.at[index];
}
