#include "analysis/table/view.h"

#include "base/text/strings.h"

const enum hw_column_id hw_group_columns[HW_GROUP_KEY_COUNT] = {
	[HW_BY_RANK] = HW_COLUMN_RANK,	   [HW_BY_PROCESS] = HW_COLUMN_PROCESS,
	[HW_BY_POOL] = HW_COLUMN_POOL,	   [HW_BY_THREAD] = HW_COLUMN_THREAD,
	[HW_BY_MODULE] = HW_COLUMN_MODULE, [HW_BY_FUNCTION] = HW_COLUMN_FUNCTION,
	[HW_BY_TASK] = HW_COLUMN_TASK,	   [HW_BY_INSTANCE] = HW_COLUMN_INSTANCE,
	[HW_BY_REGION] = HW_COLUMN_REGION, [HW_BY_LOCK] = HW_COLUMN_LOCK,
	[HW_BY_HOLDER] = HW_COLUMN_HOLDER,
};

static void add_columns(const enum hw_column_id *columns, struct hw_table *table)
{
	for (; *columns != HW_END_OF_COLUMNS; columns++)
		hw_table_add_column(table, *columns);
}

/** Whether `instance` is a region's, and not a task's. */
static bool numbers_regions(const struct hw_view *view, unsigned group_by,
			    const struct hw_filters *filters)
{
	return !filters->tasks.count && !(group_by & 1U << HW_BY_TASK) &&
	       (filters->regions.count || group_by & 1U << HW_BY_REGION) &&
	       !(view->refused_keys & 1U << HW_BY_REGION);
}

void hw_view_add_columns(const struct hw_view *view, unsigned group_by,
			 const struct hw_filters *filters, struct hw_table *table)
{
	add_columns(view->columns, table);
	if (filters->shows_stacks && view->stack_columns)
		add_columns(view->stack_columns, table);
	for (enum hw_group_key key = 0; key < HW_GROUP_KEY_COUNT; key++) {
		if (!(group_by & 1U << key))
			continue;
		hw_table_add_column(table, hw_group_columns[key]);
		static const enum hw_column_id of_tasks[] = {HW_COLUMN_TASK, HW_COLUMN_TASK_PATH,
							     HW_COLUMN_BEGIN, HW_COLUMN_DURATION,
							     HW_END_OF_COLUMNS};
		static const enum hw_column_id of_regions[] = {
			HW_COLUMN_REGION, HW_COLUMN_BEGIN, HW_COLUMN_DURATION, HW_END_OF_COLUMNS};
		if (key == HW_BY_INSTANCE)
			add_columns(view->instance_columns ? view->instance_columns
				    : numbers_regions(view, group_by, filters) ? of_regions
									       : of_tasks,
				    table);
		if (key == HW_BY_TASK && !(view->own_keys & 1U << key))
			hw_table_add_column(table, HW_COLUMN_TASK_PATH);
		// Names alone do not tell threads or processes apart.
		if (key == HW_BY_THREAD || key == HW_BY_PROCESS)
			hw_table_add_column(table,
					    key == HW_BY_THREAD ? HW_COLUMN_TID : HW_COLUMN_PID);
	}
}

/** A few samples can give any shares at all. */
static void warn_of_few_samples(const struct hw_selection *selection, struct hw_table *table)
{
	enum { FEWEST = 50 };
	if (!table->slots[HW_COLUMN_CPU_SELF] ||
	    !(selection->filters->regions.count || selection->filters->instance))
		return;
	size_t count = 0;
	for (size_t i = 0; i < selection->slice_count; i++) {
		const struct hw_slice *slice = hw_selection_slice(selection, i);
		count += slice->is_sampled && hw_selection_has(selection, slice)
				 ? hw_slice_count(slice)
				 : 0;
	}
	if (count < FEWEST)
		hw_table_warn(
			table,
			"Only %zu sample%s fell in this selection, too few to tell its functions' "
			"times. Select more instances%s.",
			count, hw_plural(count),
			hw_could_sample_faster(selection->profile)
				? ", or record with a higher --rate"
				: "");
}

void hw_view_build(const struct hw_view *view, const struct hw_query *query, struct hw_table *table)
{
	hw_view_add_columns(view, query->group_by, query->selection->filters, table);
	bool names_threads = table->slots[HW_COLUMN_THREAD] || table->slots[HW_COLUMN_PROCESS];
	if (query->selection->profile->rank_count &&
	    (names_threads || table->slots[HW_COLUMN_INSTANCE]))
		hw_table_add_column(table, HW_COLUMN_RANK); // Every rank has the same names.
	struct hw_query splitting = *query;
	splitting.group_by &= ~view->own_keys;
	splitting.skips_elapsed |= !table->slots[HW_COLUMN_ELAPSED];
	splitting.skips_stacks = view->ignores_stacks &&
				 !(query->group_by & (1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE));
	view->fill(&splitting, table);
	warn_of_few_samples(query->selection, table);
	if (view->instance_columns && query->group_by & 1U << HW_BY_INSTANCE)
		hw_table_sort(table, HW_COLUMN_BEGIN, HW_COLUMN_INSTANCE);
	else if (!table->is_listing && !view->has_own_order)
		hw_table_sort(table, view->sort, view->tie_breaker);
}

void hw_view_prepare_filters(const struct hw_view *view, unsigned group_by,
			     struct hw_filters *filters)
{
	bool of_regions = view->lists_regions || numbers_regions(view, group_by, filters);
	filters->splits_by_region = view->lists_regions || group_by & 1U << HW_BY_REGION;
	filters->numbers_tasks = group_by & 1U << HW_BY_INSTANCE && !of_regions;
	filters->fits_tasks = view->needs_tasks;
	filters->splits_by_task =
		view->needs_tasks || filters->numbers_tasks || group_by & 1U << HW_BY_TASK;
	// Tasks decide which metadata is left for marks and for instances of regions.
	filters->ignores_tasks = !filters->splits_by_task && !filters->tasks.count &&
				 !filters->domains.count && !view->shows_metadata &&
				 !(group_by & 1U << HW_BY_INSTANCE);
}
