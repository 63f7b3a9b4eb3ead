#include "analysis/sums/function_rows.h"

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	HW_AUTO_FREE struct hw_sightings *sightings = hw_tally_functions(&tally, query);
	hw_vec_each(row, &tally.rows) {
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_describe_function(query->selection, row->key, sightings[row->key], table);
	}
}

const struct hw_view hw_functions_view = {
	.name = "functions",
	.row_meaning = "a function, inlined ones too",
	.example = "--working 1",
	.columns = HW_COLUMN_LIST(HW_FUNCTION_COLUMNS),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_WALL_SELF, HW_COLUMN_FUNCTION, HW_COLUMN_WALL,
			       HW_COLUMN_THREADS, HW_COLUMN_THREAD_MEAN, HW_COLUMN_THREAD_DEV,
			       HW_COLUMN_CPU_SELF, HW_COLUMN_MODULE, HW_COLUMN_VIA),
	.sort = HW_COLUMN_WALL_SELF,
	.tie_breaker = HW_COLUMN_WALL,
	.own_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.fill = fill,
};
