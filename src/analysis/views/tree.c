#include "analysis/sums/paths.h"

static bool paths_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	struct hw_paths *paths = context;
	for (uint32_t node = bucket->node; node != HW_NONE;
	     node = hw_selection_caller(paths->selection, node))
		hw_vec_push(keys, hw_paths_to(paths, node) |
					  hw_foreign_flag(paths->selection, bucket, node));
	return true;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_fill_with_paths(query, paths_of, table);
}

const struct hw_view hw_tree_view = {
	.name = "tree",
	.row_meaning = "a function under the one that called it",
	.example = "--group-by pool",
	.columns = HW_COLUMN_LIST(HW_COLUMN_ID, HW_COLUMN_PARENT, HW_COLUMN_DEPTH,
				  HW_FUNCTION_COLUMNS),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_FUNCTION, HW_COLUMN_WALL_SELF,
				       HW_COLUMN_CPU, HW_COLUMN_THREADS, HW_COLUMN_VIA),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_WAIT,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.is_tree = true,
	.fill = fill,
};
