#include "analysis/sums/paths.h"

/** With --function, the tree grows from that function, and holds its callees' time too. */
static uint32_t root_of(const struct hw_selection *selection, const struct hw_bucket *bucket)
{
	const struct hw_node *nodes = selection->profile->calls.nodes.at;
	for (uint32_t node = bucket->innermost;
	     selection->filters->functions.count && node != HW_NONE; node = nodes[node].parent)
		if (selection->is_asked_for[nodes[node].function])
			return hw_selection_shown_node(selection, node);
	return bucket->node;
}

static bool paths_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct hw_paths *paths = context;
	uint32_t root = root_of(paths->selection, bucket);
	uint32_t flag = hw_foreign_flag(paths->selection, bucket, root);
	for (uint32_t path = hw_paths_from(paths, root); path != HW_NONE;
	     path = paths->all.at[path].parent)
		hw_vec_push(keys, path | flag);
	hw_vec_reverse(keys);
	return root >= bucket->node;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_fill_with_paths(query, paths_of, table);
}

const struct hw_view hw_callers_view = {
	.name = "callers",
	.row_meaning =
		"a function under the one that it called, with the root's time that came that way",
	.example = "--function malloc",
	.columns = HW_COLUMN_LIST(HW_COLUMN_ID, HW_COLUMN_PARENT, HW_COLUMN_DEPTH,
				  HW_FUNCTION_COLUMNS),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_FUNCTION, HW_COLUMN_CPU,
				       HW_COLUMN_THREADS, HW_COLUMN_MODULE),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_WAIT,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.is_tree = true,
	.fill = fill,
};
