#include "analysis/view.h"

const struct hw_view *const hw_views[] = {
	&hw_summary_view, &hw_functions_view, &hw_tree_view,  &hw_callers_view, &hw_threads_view,
	&hw_modules_view, &hw_waits_view,     &hw_lines_view, &hw_asm_view,	NULL,
};

const enum hw_column_id hw_group_columns[HW_GROUP_KEY_COUNT] = {
	[HW_BY_PROCESS] = HW_COLUMN_PROCESS,   [HW_BY_POOL] = HW_COLUMN_POOL,
	[HW_BY_THREAD] = HW_COLUMN_THREAD,     [HW_BY_MODULE] = HW_COLUMN_MODULE,
	[HW_BY_FUNCTION] = HW_COLUMN_FUNCTION,
};

void hw_view_add_columns(const struct hw_view *view, unsigned group_by, struct hw_table *table)
{
	for (const enum hw_column_id *column = view->columns; *column != HW_END_OF_COLUMNS;
	     column++)
		hw_table_add_column(table, *column);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++) {
		if (!(group_by & 1U << key))
			continue;
		hw_table_add_column(table, hw_group_columns[key]);
		// Names alone do not tell threads or processes apart.
		if (key == HW_BY_THREAD || key == HW_BY_PROCESS)
			hw_table_add_column(table,
					    key == HW_BY_THREAD ? HW_COLUMN_TID : HW_COLUMN_PID);
	}
}

void hw_view_build(const struct hw_view *view, const struct hw_query *query, struct hw_table *table)
{
	hw_view_add_columns(view, query->group_by, table);
	struct hw_query splitting = *query;
	splitting.group_by &= ~view->own_keys;
	view->fill(&splitting, table);
	if (!table->is_listing)
		hw_table_sort(table, view->sort, view->tie_breaker);
}
