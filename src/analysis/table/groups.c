#include "analysis/table/groups.h"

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

uint32_t hw_region_key(const struct hw_query *query, uint32_t id)
{
	if (id == HW_NONE ||
	    (query->group_by & 1U << HW_BY_INSTANCE && !query->selection->filters->numbers_tasks))
		return id;
	return query->group_by & 1U << HW_BY_REGION
		       ? query->selection->profile->annotations.region_instances.at[id].region
		       : HW_NONE;
}

void hw_emit_thread(const struct hw_profile *profile, uint32_t id, struct hw_table *table)
{
	const struct hw_thread *thread = &profile->threads.at[id];
	hw_table_set_text(table, HW_COLUMN_THREAD, thread->name);
	hw_table_set_number(table, HW_COLUMN_TID, thread->tid);
	hw_table_set_text(table, HW_COLUMN_POOL, profile->pools.at[thread->pool]);
	hw_table_set_text(table, HW_COLUMN_PROCESS, profile->processes.at[thread->process].name);
	hw_table_set_number(table, HW_COLUMN_PID, profile->processes.at[thread->process].pid);
	if (hw_rank_of(profile, id) != HW_NONE)
		hw_table_set_number(table, HW_COLUMN_RANK, hw_rank_of(profile, id));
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
	hw_table_copy_text(table, HW_COLUMN_TASK_PATH, path);
	if (!by_instance)
		return;
	hw_table_set_number(table, HW_COLUMN_INSTANCE, selection->task_numbers[id]);
	hw_table_set_time(table, HW_COLUMN_BEGIN, (double)task->begin);
	if (!table->slots[HW_COLUMN_TIME]) // A marker's is its own.
		hw_table_set_time(table, HW_COLUMN_DURATION, (double)(task->end - task->begin));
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

void hw_emit_function(const struct hw_selection *selection, enum hw_column_id column,
		      uint32_t function, struct hw_table *table)
{
	if (function != HW_NONE)
		hw_table_set_function(table, column, selection->names[function], function);
}
