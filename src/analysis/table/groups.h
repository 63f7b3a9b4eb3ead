/** @file What --group-by tells apart, and the cells that name a group. */
#pragma once
#include "analysis/table/view.h"

/** Each is equal for two that the query's groups do not tell apart. */
uint32_t hw_thread_key(const struct hw_query *query, uint32_t id);
uint32_t hw_task_key(const struct hw_query *query, uint32_t task);
/** `id` is an instance, or HW_NONE. */
uint32_t hw_region_key(const struct hw_query *query, uint32_t id);

/** Its family, unless each lock has a row of its own. HW_NONE stays so. */
static inline uint32_t hw_key_of_lock(const struct hw_selection *selection, uint32_t lock)
{
	return lock == HW_NONE || selection->filters->expands_locks
		       ? lock
		       : selection->profile->locks.all.at[lock].family;
}

/** Sets the last row's thread, tid, pool, process, pid and rank. */
void hw_emit_thread(const struct hw_profile *profile, uint32_t id, struct hw_table *table);
/** Sets the last row's cells for the keys `task` and `instance`. `id` may be HW_NONE. */
void hw_emit_task(const struct hw_selection *selection, uint32_t id, struct hw_table *table);
/** Sets its cells for the keys `region` and `instance`. `id` is an instance, or HW_NONE. */
void hw_emit_region(const struct hw_profile *profile, uint32_t id, struct hw_table *table);
/** Sets a cell of the last row to the function's name. HW_NONE is no value. */
void hw_emit_function(const struct hw_selection *selection, enum hw_column_id column,
		      uint32_t function, struct hw_table *table);
