#include "analysis/sums/tally_cells.h"

#include "base/clock.h"

/** Every bucket of a row agrees on whatever the table has a column for. */
static void set_names(const struct hw_selection *selection, const struct hw_bucket *bucket,
		      struct hw_table *table)
{
	const struct hw_profile *profile = selection->profile;
	hw_emit_thread(profile, bucket->thread, table);
	hw_emit_task(selection, bucket->task, table);
	hw_emit_region(profile, bucket->region, table);
	if (bucket->lock != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_LOCK, hw_bucket_object(selection, bucket));
	hw_table_set_text(table, HW_COLUMN_FUNCTION, hw_selection_name(selection, bucket->node));
	hw_table_set_text(table, HW_COLUMN_MODULE, hw_module_at(profile, bucket->node)->name);
}

void hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row, uint32_t parent,
		   struct hw_table *table)
{
	static const enum hw_column_id amounts[] = {
		HW_COLUMN_WALL,	 HW_COLUMN_WALL_SELF, HW_COLUMN_CPU,	HW_COLUMN_CPU_SELF,
		HW_COLUMN_READY, HW_COLUMN_WAIT,      HW_COLUMN_SAMPLES};
	hw_table_add_row(table, parent);
	if (!row) {
		for (size_t i = 0; i < HW_COUNT(amounts); i++)
			hw_table_set_number(table, amounts[i], 0);
		return;
	}
	table->wall = tally->wall_ns / (double)HW_SECOND;
	set_names(tally->query.selection, &tally->buckets.at[row->bucket], table);
	hw_table_set_text(table, HW_COLUMN_VIA, hw_row_via(tally, row));
	hw_table_set_time(table, HW_COLUMN_WALL, row->total.wall_ns);
	hw_table_set_time(table, HW_COLUMN_WALL_SELF, row->self.wall_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL, row->total.critical_ns);
	hw_table_set_time(table, HW_COLUMN_CRITICAL_SELF, row->self.critical_ns);
	if (!tally->query.skips_elapsed)
		hw_table_set_time(table, HW_COLUMN_ELAPSED, row->elapsed_ns);
	hw_table_set_number(table, HW_COLUMN_THREADS, row->lanes);
	if (row->lanes) {
		hw_table_set_time(table, HW_COLUMN_THREAD_MEAN, hw_thread_mean_ns(row));
		hw_table_set_time(table, HW_COLUMN_THREAD_MIN, row->lane_min_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_MAX, row->lane_max_ns);
		hw_table_set_time(table, HW_COLUMN_THREAD_DEV, hw_thread_dev_ns(row));
	}
	hw_table_set_time(table, HW_COLUMN_CPU, row->total.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_CPU_SELF, row->self.in_state_ns[HW_RUNNING]);
	hw_table_set_time(table, HW_COLUMN_SPIN, row->total.in_state_ns[HW_SPINNING]);
	hw_table_set_time(table, HW_COLUMN_READY, row->total.in_state_ns[HW_READY]);
	hw_table_set_time(table, HW_COLUMN_WAIT, row->total.in_state_ns[HW_BLOCKED]);
	hw_table_set_number(table, HW_COLUMN_SAMPLES, (double)row->total.samples);
	hw_table_set_number(table, HW_COLUMN_WAIT_COUNT, (double)row->total.waits);
}
