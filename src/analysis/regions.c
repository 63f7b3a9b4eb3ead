/** @file The regions view: frames and ITT regions, which belong to a process and not a thread. */
#include "analysis/durations.h"
#include "profile/misuse.h"

static void add_row(const struct hw_profile *profile, const struct hw_region *region,
		    struct hw_durations *durations, uint32_t thread, struct hw_table *table)
{
	hw_table_add_row(table, HW_NONE);
	hw_table_set_text(table, HW_COLUMN_REGION, region->name);
	hw_table_set_text(table, HW_COLUMN_KIND, region->kind);
	hw_table_set_text(table, HW_COLUMN_DOMAIN, region->domain);
	const struct hw_frame_row *site = hw_label_site(profile, region->label);
	if (site && site->line) {
		hw_table_set_text(table, HW_COLUMN_FILE,
				  hw_result_text(&profile->result, site->file));
		hw_table_set_number(table, HW_COLUMN_LINE, site->line);
	}
	hw_emit_thread(profile, thread, table);
	hw_durations_emit(durations, table);
	hw_durations_deinit(durations);
}

static void add_region(const struct hw_query *query, const struct hw_region *region,
		       struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	uint32_t wanted = selection->filters->tasks.count ? 0 : selection->filters->instance;
	struct hw_map groups = {0};
	HW_AUTO_VEC(struct hw_durations) durations = {0};
	HW_AUTO_FREE hw_ids threads = {0};
	for (uint32_t i = 0; i < region->instances.count; i++) {
		const struct hw_region_instance *instance =
			&profile->annotations.region_instances.at[region->instances.at[i]];
		if ((wanted && i + 1 != wanted) ||
		    !hw_selection_touches(selection, instance->thread, instance->begin,
					  instance->end))
			continue;
		bool by_instance = query->group_by & 1U << HW_BY_INSTANCE;
		uint32_t group =
			by_instance
				? 0
				: hw_map_number(&groups, hw_thread_key(query, instance->thread));
		hw_vec_extend(&durations, (size_t)group + 1, 0);
		hw_durations_add(&durations.at[group], profile, instance->thread,
				 instance->end - instance->begin);
		if (!by_instance && group == threads.count)
			hw_vec_push(&threads, instance->thread);
		if (!by_instance)
			continue;
		add_row(profile, region, &durations.at[0], instance->thread, table);
		durations.count = 0;
		hw_table_set_number(table, HW_COLUMN_INSTANCE, i + 1);
		hw_table_set_time(table, HW_COLUMN_BEGIN, (double)instance->begin);
		hw_table_set_time(table, HW_COLUMN_DURATION,
				  (double)(instance->end - instance->begin));
		hw_emit_metadata(profile, HW_OF_REGION_INSTANCE, region->instances.at[i], table);
	}
	for (size_t group = 0; group < threads.count; group++)
		add_row(profile, region, &durations.at[group], threads.at[group], table);
	hw_map_deinit(&groups);
}

static void fill(const struct hw_query *query, struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_annotations *all = &selection->profile->annotations;
	for (size_t id = 0; id < all->regions.count; id++)
		if ((!selection->filters->regions.count || selection->is_asked_region[id]) &&
		    (!selection->filters->domains.count ||
		     selection->is_in_domain[all->nodes.count + id]))
			add_region(query, &all->regions.at[id], table);
}

const struct hw_view hw_regions_view = {
	.name = "regions",
	.row_meaning = "the frames of one name, or the ITT regions",
	.example = "--group-by instance",
	.columns = (const enum hw_column_id[]){HW_COLUMN_REGION, HW_COLUMN_KIND, HW_COLUMN_DOMAIN,
					       HW_COLUMN_FILE, HW_COLUMN_LINE, HW_COLUMN_COUNT_OF,
					       HW_COLUMN_TOTAL, HW_COLUMN_MEAN, HW_COLUMN_STDDEV,
					       HW_COLUMN_MIN, HW_COLUMN_MAX, HW_COLUMN_THREADS,
					       HW_END_OF_COLUMNS},
	.text_columns =
		(const enum hw_column_id[]){HW_COLUMN_TOTAL, HW_COLUMN_REGION, HW_COLUMN_COUNT_OF,
					    HW_COLUMN_MEAN, HW_COLUMN_STDDEV, HW_COLUMN_MAX,
					    HW_COLUMN_KIND, HW_COLUMN_FILE, HW_COLUMN_LINE,
					    HW_END_OF_COLUMNS},
	.instance_columns =
		(const enum hw_column_id[]){HW_COLUMN_DURATION, HW_COLUMN_REGION,
					    HW_COLUMN_INSTANCE, HW_COLUMN_BEGIN, HW_COLUMN_THREAD,
					    HW_COLUMN_METADATA, HW_END_OF_COLUMNS},
	.sort = HW_COLUMN_TOTAL,
	.tie_breaker = HW_COLUMN_REGION,
	.refused_keys = 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE | 1U << HW_BY_TASK,
	.when_empty =
		"The program marked no frame or region. Mark them with hotwait.h or with ITT.",
	.fill = fill,
};
