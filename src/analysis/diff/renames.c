#include "analysis/diff/renames.h"

#include "base/interner.h"
#include "base/text/strings.h"

const char **hw_find_callers(const struct hw_selection *selection, const struct hw_table *table)
{
	const struct hw_calls *calls = &selection->profile->calls;
	HW_AUTO_FREE double *weights = hw_new_array(double, calls->nodes.count + 1);
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		if (hw_selection_has(selection, slice))
			weights[hw_selection_innermost(selection, slice)] += slice->thread_ns;
	}
	struct heaviest {
		double weight;
		const char *caller;
	};
	HW_AUTO_VEC(struct heaviest) by_name = {0};
	hw_cleanup(hw_interner_deinit) struct hw_interner names = {0};
	for (uint32_t node = (uint32_t)calls->nodes.count; node-- > 0;) {
		uint32_t parent = calls->nodes.at[node].parent;
		if (parent == HW_NONE || weights[node] == 0)
			continue;
		weights[parent] += weights[node];
		const char *name = hw_selection_name(selection, node),
			   *caller = hw_selection_name(selection,
						       hw_selection_caller(selection, node));
		uint32_t id = hw_intern(&names, name);
		hw_vec_extend(&by_name, (size_t)id + 1, 0);
		if (caller && !hw_equal(caller, name) && weights[node] > by_name.at[id].weight)
			by_name.at[id] = (struct heaviest){weights[node], caller};
	}
	const char **callers = hw_new_array(const char *, table->rows.count + 1);
	for (size_t row = 0; row < table->rows.count; row++) {
		uint32_t id = hw_intern(&names, hw_table_text(table, row, HW_COLUMN_FUNCTION));
		callers[row] =
			id < by_name.count && by_name.at[id].caller ? by_name.at[id].caller : "";
	}
	return callers;
}

/** A function that only one side has. */
struct lone {
	enum hw_side side;
	const char *name, *caller, *file;
	double line;
	const char *partner; ///< The other side's name for it, once known.
	const char *key;     ///< What it must share with its partner; "" for nothing to go by.
};

typedef HW_VEC(struct lone) lones;

static bool could_be_renamed(const struct hw_matching *matching, const struct hw_table *table,
			     uint32_t row)
{
	const char *name = hw_table_text(table, row, HW_COLUMN_FUNCTION),
		   *module = hw_table_text(table, row, HW_COLUMN_MODULE);
	return *name != '[' && !strstr(name, "+0x") && !hw_is_same_build(matching, module);
}

/** Under --group-by a function has several rows, and it is lone only if none has a match. */
static void find_lones(const struct hw_matching *matching, const hw_matches *matches,
		       enum hw_side side, const struct hw_rename_clues *clues, lones *ret)
{
	const struct hw_table *table = matching->tables[side];
	hw_cleanup(hw_interner_deinit) struct hw_interner seen = {0};
	const struct hw_table *other = matching->tables[hw_other_side(side)];
	for (size_t row = 0; row < other->rows.count; row++)
		hw_intern(&seen, hw_table_text(other, row, HW_COLUMN_FUNCTION));
	hw_vec_each(match, matches) {
		if (match->rows[HW_OLD].count + match->rows[HW_NEW].count != 1 ||
		    !match->rows[side].count)
			continue;
		uint32_t row = match->rows[side].at[0];
		const char *name = hw_table_text(table, row, HW_COLUMN_FUNCTION);
		size_t known = seen.items.count;
		if (clues->is_weighty[row] && could_be_renamed(matching, table, row) &&
		    hw_intern(&seen, name) == known)
			hw_vec_push(ret,
				    (struct lone){
					    side, name, clues->callers[row],
					    hw_base_name(hw_table_text(table, row, HW_COLUMN_FILE)),
					    .line = hw_table_number(table, row, HW_COLUMN_LINE)});
	}
}

static int compare_lones(const void *first, const void *second)
{
	const struct lone *a = first, *b = second;
	int order = strcmp(a->key, b->key);
	if (!order)
		order = HW_COMPARE(a->side, b->side);
	if (!order)
		order = strcmp(a->file, b->file);
	return order ? order : HW_COMPARE(a->line, b->line);
}

/** Whether each has a place of its own, by which they can be told apart. */
static bool are_in_order(const struct lone *first, size_t count)
{
	for (size_t i = 1; i < count; i++)
		if (first[i].line == 0 || first[i - 1].line == 0 ||
		    !compare_lones(&first[i - 1], &first[i]))
			return false;
	return true;
}

/** Pairs those with one key, if each side has as many. Returns whether it paired any. */
static bool pair_by_key(lones *all)
{
	hw_vec_sort(all, compare_lones);
	bool has_paired = false;
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		struct lone *old = &all->at[first];
		size_t count = 0;
		for (; end < all->count && hw_equal(all->at[end].key, old->key); end++)
			count += all->at[end].side == HW_OLD;
		struct lone *new = old + count;
		if (!*old->key || end - first != 2 * count || !are_in_order(old, count) ||
		    !are_in_order(new, count))
			continue;
		for (size_t i = 0; i < count; i++) {
			old[i].partner = new[i].name;
			new[i].partner = old[i].name;
		}
		has_paired = true;
	}
	return has_paired;
}

static const char *new_name_of(const lones *all, const char *old_name)
{
	hw_vec_each(lone, all)
		if (lone->side == HW_OLD && lone->partner && hw_equal(lone->name, old_name))
			return lone->partner;
	return NULL;
}

static bool pair_by_caller(lones *all)
{
	hw_vec_each(lone, all) {
		const char *renamed = lone->side == HW_OLD ? new_name_of(all, lone->caller) : NULL;
		lone->key = lone->partner ? "" : renamed ? renamed : lone->caller;
	}
	return pair_by_key(all);
}

static bool pair_by_line(lones *all)
{
	hw_cleanup(hw_arena_deinit) struct hw_arena arena = {0};
	hw_vec_each(lone, all)
		lone->key = lone->partner || lone->line == 0
				    ? ""
				    : hw_arena_format(&arena, "%s:%.0f", lone->file, lone->line);
	return pair_by_key(all);
}

const char **hw_find_renames(const struct hw_matching *matching, const hw_matches *matches,
			     const struct hw_rename_clues clues[HW_SIDES])
{
	enum { MOST_LONES = 1000 }; // With more, they are two programs, and pairing them is slow.
	HW_AUTO_FREE lones all = {0};
	for (enum hw_side side = 0; side < HW_SIDES; side++)
		find_lones(matching, matches, side, &clues[side], &all);
	// A caller that is found to be renamed lets its callees be paired. Lines come last, since
	// an edit above can move one function to where another was.
	bool has_any = false;
	while (all.count <= MOST_LONES && (pair_by_caller(&all) || pair_by_line(&all)))
		has_any = true;
	if (!has_any)
		return NULL;
	const struct hw_table *old = matching->tables[HW_OLD];
	const char **names = hw_new_array(const char *, old->rows.count);
	for (size_t row = 0; row < old->rows.count; row++)
		names[row] = new_name_of(&all, hw_table_text(old, row, HW_COLUMN_FUNCTION));
	return names;
}
