#include "analysis/sums/tally.h"

static bool thread_of(void *context, const struct hw_bucket *bucket, hw_ids *keys)
{
	hw_vec_push(keys, bucket->thread);
	return true;
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_cleanup(hw_tally_deinit) struct hw_tally tally;
	hw_tally_init(&tally, query, thread_of, NULL);
	hw_vec_each(row, &tally.rows) {
		const struct hw_thread *thread = &query->selection->profile->threads.at[row->key];
		hw_tally_emit(&tally, row, HW_NONE, table);
		hw_table_set_time(table, HW_COLUMN_BEGIN, (double)thread->begin);
		hw_table_set_time(table, HW_COLUMN_END, (double)thread->end);
		hw_table_set_number(table, HW_COLUMN_SWITCHES, thread->switches);
	}
}

const struct hw_view hw_threads_view = {
	.name = "threads",
	.row_meaning = "a thread",
	.example = "--sort ready",
	.columns = HW_COLUMN_LIST(HW_COLUMN_THREAD, HW_COLUMN_TID, HW_COLUMN_PROCESS, HW_COLUMN_PID,
				  HW_COLUMN_RANK, HW_COLUMN_BEGIN, HW_COLUMN_END, HW_COLUMN_WALL,
				  HW_COLUMN_CRITICAL, HW_COLUMN_CPU, HW_COLUMN_CPU_KERNEL,
				  HW_COLUMN_SPIN, HW_COLUMN_READY, HW_COLUMN_WAIT,
				  HW_COLUMN_SWITCHES, HW_COLUMN_SAMPLES),
	.text_columns = HW_COLUMN_LIST(HW_COLUMN_WALL, HW_COLUMN_THREAD, HW_COLUMN_TID,
				       HW_COLUMN_CPU, HW_COLUMN_SPIN, HW_COLUMN_READY,
				       HW_COLUMN_WAIT, HW_COLUMN_CRITICAL, HW_COLUMN_BEGIN,
				       HW_COLUMN_END, HW_COLUMN_SWITCHES, HW_COLUMN_PROCESS),
	.sort = HW_COLUMN_WALL,
	.tie_breaker = HW_COLUMN_BEGIN,
	.own_keys = 1U << HW_BY_THREAD | 1U << HW_BY_PROCESS | 1U << HW_BY_POOL | 1U << HW_BY_RANK,
	.ignores_stacks = true,
	.fill = fill,
};
