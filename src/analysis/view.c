#include "analysis/view.h"

#include "base/text.h"

const struct hw_view *const hw_views[] = {
	&hw_summary_view,	&hw_functions_view, &hw_tree_view,     &hw_callers_view,
	&hw_threads_view,	&hw_modules_view,   &hw_waits_view,    &hw_locks_view,
	&hw_critical_path_view, &hw_lines_view,	    &hw_asm_view,      &hw_tasks_view,
	&hw_regions_view,	&hw_markers_view,   &hw_counters_view, NULL,
};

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
				    : hw_numbers_regions(group_by, filters) &&
						    !(view->refused_keys & 1U << HW_BY_REGION)
					    ? of_regions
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
	for (size_t i = 0; i < selection->slice_count; i++)
		count += hw_selection_slice(selection, i)->sample != HW_NONE &&
			 hw_selection_slice(selection, i)->is_first &&
			 hw_selection_has(selection, hw_selection_slice(selection, i));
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
	else if (!table->is_listing)
		hw_table_sort(table, view->sort, view->tie_breaker);
}

void hw_view_prepare_filters(const struct hw_view *view, unsigned group_by,
			     struct hw_filters *filters)
{
	bool numbers_regions =
		view == &hw_regions_view || (hw_numbers_regions(group_by, filters) &&
					     !(view->refused_keys & 1U << HW_BY_REGION));
	filters->splits_by_region = view == &hw_regions_view || group_by & 1U << HW_BY_REGION;
	filters->numbers_tasks = group_by & 1U << HW_BY_INSTANCE && !numbers_regions;
	filters->splits_by_task =
		view->needs_tasks || filters->numbers_tasks || group_by & 1U << HW_BY_TASK;
	// Tasks decide which metadata is left for marks and for instances of regions.
	filters->ignores_tasks = !filters->splits_by_task && !filters->tasks.count &&
				 !filters->domains.count && view != &hw_markers_view &&
				 !(group_by & 1U << HW_BY_INSTANCE);
}

uint32_t hw_thread_key(const struct hw_query *query, uint32_t id)
{
	const struct hw_profile *profile = query->selection->profile;
	const struct hw_thread *thread = &profile->threads.at[id];
	if (query->group_by & 1U << HW_BY_THREAD)
		return id;
	uint32_t owner = query->group_by & 1U << HW_BY_PROCESS ? thread->process
			 : query->group_by & 1U << HW_BY_RANK  ? hw_rank_of(profile, id) + 1
							       : 0;
	return owner * (uint32_t)profile->pools.count +
	       (query->group_by & 1U << HW_BY_POOL ? thread->pool : 0);
}

/** Under --task, an instance is one of that task, with all that is inside it. */
static uint32_t numbered_task(const struct hw_selection *selection, uint32_t task)
{
	return task != HW_NONE && selection->filters->tasks.count ? selection->asked_ancestor[task]
								  : task;
}

uint32_t hw_task_key(const struct hw_query *query, uint32_t task)
{
	if (query->selection->filters->numbers_tasks)
		return numbered_task(query->selection, task);
	bool by_node = query->group_by & 1U << HW_BY_TASK && task != HW_NONE;
	return by_node ? query->selection->profile->annotations.tasks.at[task].node : HW_NONE;
}

void hw_emit_task(const struct hw_selection *selection, uint32_t id, struct hw_table *table)
{
	const struct hw_annotations *all = &selection->profile->annotations;
	if (id == HW_NONE || !table->slots[HW_COLUMN_TASK_PATH])
		return;
	bool by_instance = selection->filters->numbers_tasks;
	id = by_instance ? numbered_task(selection, id) : id;
	const struct hw_task *task = &all->tasks.at[id];
	HW_AUTO_FREE char *path = hw_task_path(all, task->node);
	hw_table_set_text(table, HW_COLUMN_TASK, all->nodes.at[task->node].name);
	hw_table_set_text(table, HW_COLUMN_TASK_PATH, hw_arena_strdup(&table->arena, path));
	if (!by_instance)
		return;
	hw_table_set_number(table, HW_COLUMN_INSTANCE, selection->task_numbers[id]);
	hw_table_set_time(table, HW_COLUMN_BEGIN, (double)task->begin);
	if (!table->slots[HW_COLUMN_TIME]) // A marker's is its own.
		hw_table_set_time(table, HW_COLUMN_DURATION, (double)(task->end - task->begin));
}

bool hw_numbers_regions(unsigned group_by, const struct hw_filters *filters)
{
	return !filters->tasks.count && !(group_by & 1U << HW_BY_TASK) &&
	       (filters->regions.count || group_by & 1U << HW_BY_REGION);
}

uint32_t hw_region_key(const struct hw_query *query, uint32_t id)
{
	if (id == HW_NONE ||
	    (query->group_by & 1U << HW_BY_INSTANCE && !query->selection->filters->numbers_tasks))
		return id;
	return query->group_by & 1U << HW_BY_REGION
		       ? query->selection->profile->annotations.region_instances.at[id].region
		       : HW_NONE;
}

void hw_emit_region(const struct hw_profile *profile, uint32_t id, struct hw_table *table)
{
	if (id == HW_NONE)
		return;
	const struct hw_region_instance *instance = &profile->annotations.region_instances.at[id];
	hw_table_set_text(table, HW_COLUMN_REGION,
			  profile->annotations.regions.at[instance->region].name);
	if (!table->slots[HW_COLUMN_INSTANCE] ||
	    hw_table_cell(table, table->rows.count - 1, HW_COLUMN_INSTANCE).is_set)
		return;
	hw_table_set_number(table, HW_COLUMN_INSTANCE, instance->number);
	hw_table_set_time(table, HW_COLUMN_BEGIN, (double)instance->begin);
	hw_table_set_time(table, HW_COLUMN_DURATION, (double)(instance->end - instance->begin));
}
