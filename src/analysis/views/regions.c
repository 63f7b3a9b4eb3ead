#include "analysis/table/groups.h"
#include "analysis/table/metadata.h"
#include "analysis/views/region_sums.h"
#include "base/clock.h"

static void set_lists(const struct hw_selection *selection, const struct hw_region_row *row,
		      struct hw_table *table)
{
	const struct hw_region_instance *all = selection->profile->annotations.region_instances.at;
	HW_AUTO_FREE hw_texts list = {0};
	hw_vec_each(function, &row->functions)
		hw_vec_push(&list, selection->names[function->id]);
	hw_table_set_list(table, HW_COLUMN_FUNCTIONS, &list);
	list.count = 0;
	hw_vec_each(id, &row->outliers)
		hw_vec_push(&list, hw_arena_format(&table->arena, "%u", all[*id].number));
	hw_table_set_list(table, HW_COLUMN_OUTLIERS, &list);
}

static void add_row(const struct hw_selection *selection, struct hw_region_row *row,
		    struct hw_table *table)
{
	const struct hw_profile *profile = selection->profile;
	const struct hw_annotations *all = &profile->annotations;
	const struct hw_region *region = &all->regions.at[row->first->region];
	uint32_t instance = (uint32_t)(row->first - all->region_instances.at);
	hw_table_add_row(table, HW_NONE);
	hw_table_set_text(table, HW_COLUMN_KIND, hw_region_kind_name(region->kind));
	hw_table_set_text(table, HW_COLUMN_DOMAIN, region->domain);
	hw_table_set_place(table, hw_profile_text(profile, region->file), region->line);
	hw_emit_thread(profile, row->first->thread, table);
	hw_emit_task(selection, hw_task_of_instance(profile, row->first), table);
	hw_emit_region(profile, instance, table);
	hw_emit_metadata(profile, HW_OF_REGION_INSTANCE, instance, table);
	hw_durations_emit(&row->durations, table);
	// Brief instances can draw more samples than their due.
	double total_ns =
		hw_table_number(table, table->rows.count - 1, HW_COLUMN_TOTAL) * (double)HW_SECOND;
	if (!row->lacks_slices) {
		hw_table_set_time(table, HW_COLUMN_WALL, HW_MIN(row->wall_ns, total_ns));
		hw_table_set_time(table, HW_COLUMN_CPU, row->cpu_ns);
	}
	hw_table_set_number(table, HW_COLUMN_OUTLIER, row->first->is_outlier);
	set_lists(selection, row, table);
	if (!row->most_threads)
		return;
	hw_table_set_number(table, HW_COLUMN_THREADS, row->most_threads);
	hw_table_set_time(table, HW_COLUMN_BARRIER_WAIT, row->barrier_wait_ns);
	hw_table_set_time(table, HW_COLUMN_IMBALANCE, row->imbalance_ns);
	if (row->slowest_thread != HW_NONE)
		hw_table_set_text(table, HW_COLUMN_SLOWEST_THREAD,
				  profile->threads.at[row->slowest_thread].name);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	hw_cleanup(hw_region_rows_deinit) hw_region_rows rows = {0};
	hw_sum_regions(query, &rows);
	hw_vec_each(row, &rows)
		add_row(query->selection, row, table);
}

const struct hw_view hw_regions_view = {
	.name = "regions",
	.row_meaning = "a parallel region, the phase before a barrier, threads that one call "
		       "starts and joins, or a frame",
	.example = "--group-by instance",
	.columns = HW_COLUMN_LIST(HW_COLUMN_REGION, HW_COLUMN_KIND, HW_COLUMN_DOMAIN,
				  HW_COLUMN_FILE, HW_COLUMN_LINE, HW_COLUMN_COUNT_OF,
				  HW_COLUMN_TOTAL, HW_COLUMN_MEAN, HW_COLUMN_STDDEV, HW_COLUMN_MIN,
				  HW_COLUMN_MAX, HW_COLUMN_THREADS, HW_COLUMN_BARRIER_WAIT,
				  HW_COLUMN_IMBALANCE, HW_COLUMN_SLOWEST_THREAD, HW_COLUMN_WALL,
				  HW_COLUMN_CPU, HW_COLUMN_FUNCTIONS, HW_COLUMN_OUTLIERS),
	.text_columns =
		HW_COLUMN_LIST(HW_COLUMN_TOTAL, HW_COLUMN_REGION, HW_COLUMN_IMBALANCE,
			       HW_COLUMN_COUNT_OF, HW_COLUMN_MEAN, HW_COLUMN_MAX,
			       HW_COLUMN_OUTLIERS, HW_COLUMN_FUNCTIONS, HW_COLUMN_SLOWEST_THREAD,
			       HW_COLUMN_KIND, HW_COLUMN_THREADS, HW_COLUMN_FILE, HW_COLUMN_LINE),
	.instance_columns =
		HW_COLUMN_LIST(HW_COLUMN_DURATION, HW_COLUMN_REGION, HW_COLUMN_INSTANCE,
			       HW_COLUMN_BEGIN, HW_COLUMN_IMBALANCE, HW_COLUMN_OUTLIER,
			       HW_COLUMN_SLOWEST_THREAD, HW_COLUMN_THREAD, HW_COLUMN_METADATA),
	.sort = HW_COLUMN_IMBALANCE,
	.tie_breaker = HW_COLUMN_TOTAL,
	.refused_keys = 1U << HW_BY_LOCK | 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.own_keys = 1U << HW_BY_REGION,
	.needs = HW_DROPPED_LOCKS | HW_DROPPED_TASKS,
	.when_empty =
		"The program has no parallel region, barrier or batch of threads, and marked no "
		"frame with hotwait.h or ITT.",
	.lists_regions = true,
	.fill = fill,
};
