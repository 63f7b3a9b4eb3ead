#include "vtune/tables.h"

#include "base/text/strings.h"
#include "vtune/collect.h"
#include "vtune/listing.h"
#include "vtune/times.h"

#include <inttypes.h>

struct builder {
	const struct hw_vtune_request *request;
	const struct hw_vtune_scope *scope;
	struct hw_vtune_sheet *sheet;
	bool with_waits;
	uint64_t *start_addrs; ///< By function; 0 if it was only inlined, or has no stored code.
};

static uint64_t *find_start_addresses(const struct hw_profile *profile)
{
	uint64_t *addrs = hw_new_array(uint64_t, profile->calls.functions.count);
	const struct hw_place_row *places = hw_stored_places(profile)->at;
	hw_vec_each(stretch, hw_stored_stretches(profile)) {
		uint32_t place = stretch->place;
		while (place != HW_NONE && places[place].caller != HW_NONE)
			place = places[place].caller;
		uint64_t *addr =
			place == HW_NONE ? NULL : &addrs[HW_PSEUDO_COUNT + places[place].function];
		if (addr && !*addr)
			*addr = hw_stored_bodies(profile)->at[stretch->body].entry_addr;
	}
	return addrs;
}

void hw_vtune_add_key_cell(struct hw_vtune_sheet *sheet, const struct hw_vtune_scope *scope,
			   enum hw_vtune_key key, const struct hw_bucket *bucket, uint32_t node)
{
	HW_AUTO_FREE hw_buffer text = {0};
	hw_vtune_add_key(scope, key, bucket, node, &text);
	hw_vtune_add_text(sheet, hw_buffer_text(&text));
}

static bool groups_by(const struct builder *builder, enum hw_vtune_key wanted)
{
	hw_vec_each(key, &builder->request->keys)
		if (*key == wanted)
			return true;
	return false;
}

/** What a key implies is shown after the times, unless it is a key itself. */
static const struct {
	enum hw_vtune_key key, implied;
} implications[] = {
	{HW_VT_FUNCTION, HW_VT_MODULE},	   {HW_VT_SOURCE_LINE, HW_VT_SOURCE_FILE},
	{HW_VT_THREAD, HW_VT_THREAD_ID},   {HW_VT_PROCESS, HW_VT_PROCESS_ID},
	{HW_VT_FRAME, HW_VT_FRAME_DOMAIN},
};

static bool is_implied(const struct builder *builder, size_t i)
{
	return groups_by(builder, implications[i].key) &&
	       !groups_by(builder, implications[i].implied);
}

static bool shows_functions_file(const struct builder *builder)
{
	return !groups_by(builder, HW_VT_SOURCE_FILE) && !groups_by(builder, HW_VT_SOURCE_LINE);
}

static void add_detail_columns(const struct builder *builder)
{
	for (size_t i = 0; i < HW_COUNT(implications); i++)
		if (is_implied(builder, i))
			hw_vtune_add_column(builder->sheet,
					    hw_vtune_key_title(implications[i].implied), HW_VT_TEXT,
					    false);
	if (!groups_by(builder, HW_VT_FUNCTION))
		return;
	hw_vtune_add_column(builder->sheet, "Function (Full)", HW_VT_TEXT, false);
	if (shows_functions_file(builder))
		hw_vtune_add_column(builder->sheet, "Source File", HW_VT_TEXT, false);
	hw_vtune_add_column(builder->sheet, "Start Address", HW_VT_TEXT, false);
}

static void add_details(const struct builder *builder, const struct hw_bucket *bucket,
			uint32_t node)
{
	struct hw_vtune_sheet *sheet = builder->sheet;
	for (size_t i = 0; i < HW_COUNT(implications); i++)
		if (is_implied(builder, i))
			hw_vtune_add_key_cell(sheet, builder->scope, implications[i].implied,
					      bucket, node);
	if (!groups_by(builder, HW_VT_FUNCTION))
		return;
	const struct hw_profile *profile = builder->scope->selection.profile;
	const struct hw_function *function = hw_function_at(profile, node);
	if (function->is_nameless)
		hw_vtune_add_key_cell(sheet, builder->scope, HW_VT_FUNCTION, bucket, node);
	else
		hw_vtune_add_text(sheet, function->full_name);
	if (shows_functions_file(builder))
		hw_vtune_add_text(sheet,
				  *function->file ? hw_base_name(function->file) : "[Unknown]");
	HW_AUTO_FREE char *addr = hw_format(
		"%#" PRIx64, builder->start_addrs[profile->calls.nodes.at[node].function]);
	hw_vtune_add_text(sheet, addr);
}

struct grouping {
	const struct hw_vtune_scope *scope;
	const hw_ids *keys;
	struct hw_interner *identities;
	hw_buffer identity;
};

static bool group_of(void *context, const struct hw_bucket *bucket, hw_ids *rows)
{
	struct grouping *grouping = context;
	hw_buffer *identity = &grouping->identity;
	identity->count = 0;
	hw_vec_each(key, grouping->keys)
		hw_vtune_add_identity(grouping->scope, *key, bucket,
				      hw_vtune_leaf(grouping->scope, bucket), identity);
	hw_vec_push(rows, hw_intern_bytes(grouping->identities, identity->at, identity->count));
	return true;
}

void hw_vtune_tally(struct hw_tally *tally, const struct hw_vtune_scope *scope, const hw_ids *keys,
		    struct hw_interner *identities)
{
	struct grouping grouping = {scope, keys, identities, {0}};
	hw_tally_init(tally, &scope->query, group_of, &grouping);
	hw_vec_deinit(&grouping.identity);
}

static void fill_hotspots(const struct builder *builder)
{
	struct hw_vtune_sheet *sheet = builder->sheet;
	const hw_ids *keys = &builder->request->keys;
	hw_vec_each(key, keys)
		hw_vtune_add_column(sheet, hw_vtune_key_title(*key), HW_VT_TEXT, true);
	hw_vtune_add_time_columns(sheet, builder->with_waits, false);
	add_detail_columns(builder);
	hw_cleanup(hw_interner_deinit) struct hw_interner identities = {0};
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_vtune_tally(&tally, builder->scope, keys, &identities);
	hw_vec_each(row, &tally.rows) {
		if (!hw_vtune_counts(&row->total, builder->with_waits))
			continue;
		const struct hw_bucket *bucket = &tally.buckets.at[row->bucket];
		uint32_t node = hw_vtune_leaf(builder->scope, bucket);
		hw_vtune_add_row(sheet, HW_NONE, 0);
		hw_vec_each(key, keys)
			hw_vtune_add_key_cell(sheet, builder->scope, *key, bucket, node);
		hw_vtune_add_times(sheet, builder->with_waits, &row->total, NULL, NULL);
		add_details(builder, bucket, node);
	}
}

struct branch {
	uint32_t parent, identity, node;
};

/** Stacks merged by the request's key. A branch comes after its parent. */
struct tree {
	const struct builder *builder;
	bool grows_from_leaves;
	HW_VEC(struct branch) branches;
	struct hw_map by_parent_and_identity;
	struct hw_interner identities;
	/** Keyed by branch. One's own time is that of the stacks that end there. */
	struct hw_tally tally;
};

static bool branches_of(void *context, const struct hw_bucket *bucket, hw_ids *rows)
{
	struct tree *tree = context;
	const struct hw_vtune_scope *scope = tree->builder->scope;
	if (!hw_vtune_counts(&bucket->times, tree->builder->with_waits))
		return false;
	HW_AUTO_FREE hw_ids nodes = {0};
	for (uint32_t node = hw_vtune_leaf(scope, bucket); node != HW_NONE;
	     node = hw_vtune_caller(scope, node))
		hw_vec_push(&nodes, node);
	enum hw_vtune_key key = tree->builder->request->keys.at[0];
	HW_AUTO_FREE hw_buffer bytes = {0};
	uint32_t branch = HW_NONE;
	for (size_t i = 0; i < nodes.count; i++) {
		uint32_t node = nodes.at[tree->grows_from_leaves ? i : nodes.count - 1 - i],
			 parent = branch;
		bytes.count = 0;
		hw_vtune_add_identity(scope, key, bucket, node, &bytes);
		uint32_t identity = hw_intern_bytes(&tree->identities, bytes.at, bytes.count);
		// Recursion is a level of its own, but a call within one module or file is not.
		if (key > HW_VT_FUNCTION_ONLY && i &&
		    tree->branches.at[parent].identity == identity)
			continue;
		branch = hw_map_number(&tree->by_parent_and_identity, hw_pair(parent, identity));
		if (branch == tree->branches.count)
			hw_vec_push(&tree->branches, (struct branch){parent, identity, node});
	}
	for (; branch != HW_NONE; branch = tree->branches.at[branch].parent)
		hw_vec_push(rows, branch);
	return true;
}

static void tree_deinit(struct tree *tree)
{
	hw_vec_deinit(&tree->branches);
	hw_map_deinit(&tree->by_parent_and_identity);
	hw_interner_deinit(&tree->identities);
	hw_tally_deinit(&tree->tally);
}

static const struct hw_tally_row *sums_of(const struct tree *tree, uint32_t branch)
{
	// The query has no groups, so all rows are in the first.
	return hw_tally_find(&tree->tally, branch, 0);
}

static const struct hw_bucket *bucket_of(const struct tree *tree, uint32_t branch)
{
	return &tree->tally.buckets.at[sums_of(tree, branch)->bucket];
}

static const struct hw_times no_time;

static void fill_top_down(const struct builder *builder)
{
	struct hw_vtune_sheet *sheet = builder->sheet;
	enum hw_vtune_key key = builder->request->keys.at[0];
	HW_AUTO_FREE char *title = hw_format("%s Stack", hw_vtune_key_title(key));
	hw_vtune_add_column(sheet, title, HW_VT_TEXT, true);
	hw_vtune_add_time_columns(sheet, builder->with_waits, true);
	add_detail_columns(builder);
	hw_cleanup(tree_deinit) struct tree tree = {.builder = builder};
	hw_tally_init(&tree.tally, &builder->scope->query, branches_of, &tree);
	struct hw_times whole = hw_vtune_sum(&tree.tally);
	hw_vtune_add_row(sheet, HW_NONE, 0);
	hw_vtune_add_text(sheet, "Total");
	hw_vtune_add_times(sheet, builder->with_waits, &no_time, &whole, &whole);
	while (sheet->cells.count < sheet->columns.count)
		hw_vtune_add_text(sheet, "");
	for (uint32_t id = 0; id < tree.branches.count; id++) {
		const struct branch *branch = &tree.branches.at[id];
		uint32_t above = branch->parent == HW_NONE ? 0 : branch->parent + 1;
		hw_vtune_add_row(sheet, above, sheet->rows.at[above].indent + 1);
		hw_vtune_add_key_cell(sheet, builder->scope, key, bucket_of(&tree, id),
				      branch->node);
		hw_vtune_add_times(sheet, builder->with_waits, &sums_of(&tree, id)->self,
				   &sums_of(&tree, id)->total, &whole);
		add_details(builder, bucket_of(&tree, id), branch->node);
	}
}

/** A hot function's row if `above` is HW_NONE, and else a caller's. */
static uint32_t add_frame(const struct tree *tree, uint32_t id, uint32_t above,
			  const struct hw_times *times)
{
	const struct builder *builder = tree->builder;
	uint32_t row = hw_vtune_add_row(builder->sheet, above, 0),
		 node = tree->branches.at[id].node;
	if (above != HW_NONE)
		hw_vtune_add_text(builder->sheet, "");
	hw_vtune_add_key_cell(builder->sheet, builder->scope, HW_VT_FUNCTION, bucket_of(tree, id),
			      node);
	if (above == HW_NONE)
		hw_vtune_add_text(builder->sheet, "");
	hw_vtune_add_times(builder->sheet, builder->with_waits, times, NULL, NULL);
	add_details(builder, bucket_of(tree, id), node);
	return row;
}

/** Under each function come its whole stacks. The first caller's row has the stack's time. */
static void fill_callstacks(const struct builder *builder)
{
	hw_vtune_add_column(builder->sheet, "Function", HW_VT_TEXT, true);
	hw_vtune_add_column(builder->sheet, "Function Stack", HW_VT_TEXT, true);
	hw_vtune_add_time_columns(builder->sheet, builder->with_waits, false);
	add_detail_columns(builder);
	hw_cleanup(tree_deinit) struct tree tree = {.builder = builder, .grows_from_leaves = true};
	hw_tally_init(&tree.tally, &builder->scope->query, branches_of, &tree);
	HW_AUTO_FREE uint32_t *functions_row = hw_new_ids(tree.branches.count);
	HW_AUTO_FREE hw_ids callers = {0};
	for (uint32_t id = 0; id < tree.branches.count; id++) {
		const struct hw_tally_row *sums = sums_of(&tree, id);
		uint32_t parent = tree.branches.at[id].parent;
		uint32_t above = functions_row[id] =
			parent == HW_NONE ? add_frame(&tree, id, HW_NONE, &sums->total)
					  : functions_row[parent];
		if (!hw_vtune_counts(&sums->self, builder->with_waits))
			continue;
		for (uint32_t at = id; tree.branches.at[at].parent != HW_NONE;
		     at = tree.branches.at[at].parent)
			hw_vec_push(&callers, at);
		for (const struct hw_times *times = &sums->self; callers.count; times = &no_time)
			above = add_frame(&tree, callers.at[--callers.count], above, times);
	}
}

static struct hw_error *arrange(const struct hw_vtune_request *request, bool with_waits,
				struct hw_vtune_sheet *sheet)
{
	const hw_texts *values = request->arguments->values, *descending = &values[HW_VT_SORT_DESC];
	const char *hottest[] = {"CPU Time", "Wait Time"};
	hw_texts usual = {hottest, with_waits ? 2 : 1, 0};
	if (!descending->count && !values[HW_VT_SORT_ASC].count && !request->is_listing)
		descending = &usual;
	struct hw_error *err = hw_vtune_sort(sheet, descending, &values[HW_VT_SORT_ASC]);
	sheet->order.count = HW_MIN(sheet->order.count, request->limit);
	return err || hw_vtune_asks(request->arguments, HW_VT_COLUMN)
		       ? err
		       : hw_vtune_keep_columns(sheet, &values[HW_VT_COLUMN]);
}

struct hw_error *hw_vtune_build_table(const struct hw_vtune_request *request,
				      const struct hw_profile *profile,
				      struct hw_vtune_sheet *sheet, hw_texts *warnings)
{
	hw_cleanup(hw_vtune_scope_deinit) struct hw_vtune_scope scope;
	struct hw_error *err = hw_vtune_scope_init(&scope, request, &request->filters, profile);
	if (err)
		return err;
	HW_AUTO_FREE uint64_t *start_addrs = find_start_addresses(profile);
	struct builder builder = {request, &scope, sheet, hw_vtune_is_threading(profile),
				  start_addrs};
	if (request->is_listing)
		err = hw_vtune_fill_listing(request, &scope, sheet, warnings);
	else if (request->report == HW_VT_HOTSPOTS)
		fill_hotspots(&builder);
	else if (request->report == HW_VT_TOP_DOWN)
		fill_top_down(&builder);
	else
		fill_callstacks(&builder);
	return err ? err : arrange(request, builder.with_waits, sheet);
}
