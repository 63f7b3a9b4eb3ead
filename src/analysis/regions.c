/** @file The regions view: frames and ITT regions, which belong to a process and not a thread. */
#include "analysis/durations.h"
#include "profile/misuse.h"

/** The task that was open where the instance began. */
static uint32_t task_of(const struct hw_profile *profile, const struct hw_region_instance *instance)
{
	return hw_task_at(&profile->annotations, instance->thread, instance->begin);
}

struct group {
	const struct hw_region_instance *first;
	struct hw_durations durations;
};

static void add_row(const struct hw_selection *selection, const struct hw_region *region,
		    struct group *group, struct hw_table *table)
{
	const struct hw_profile *profile = selection->profile;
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
	hw_emit_thread(profile, group->first->thread, table);
	hw_emit_task(selection, task_of(profile, group->first), table);
	hw_durations_emit(&group->durations, table);
	hw_durations_deinit(&group->durations);
}

static void add_instance(const struct hw_selection *selection, const struct hw_region *region,
			 uint32_t index, struct hw_table *table)
{
	const struct hw_profile *profile = selection->profile;
	struct group one = {
		.first = &profile->annotations.region_instances.at[region->instances.at[index]]};
	uint64_t ns = one.first->end - one.first->begin;
	hw_durations_add(&one.durations, profile, one.first->thread, ns);
	add_row(selection, region, &one, table);
	hw_table_set_number(table, HW_COLUMN_INSTANCE, index + 1);
	hw_table_set_time(table, HW_COLUMN_BEGIN, (double)one.first->begin);
	hw_table_set_time(table, HW_COLUMN_DURATION, (double)ns);
	hw_emit_metadata(profile, HW_OF_REGION_INSTANCE, region->instances.at[index], table);
}

static void add_region(const struct hw_query *query, const struct hw_region *region,
		       struct hw_table *table)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	bool by_task = selection->filters->tasks.count;
	uint32_t wanted = by_task ? 0 : selection->filters->instance;
	struct hw_map numbers = {0};
	HW_AUTO_VEC(struct group) groups = {0};
	for (uint32_t i = 0; i < region->instances.count; i++) {
		const struct hw_region_instance *instance =
			&profile->annotations.region_instances.at[region->instances.at[i]];
		uint32_t task = task_of(profile, instance);
		if ((wanted && i + 1 != wanted) ||
		    (by_task && !hw_selection_has_task(selection, task)) ||
		    !hw_selection_touches(selection, instance->thread, instance->begin,
					  instance->end))
			continue;
		if (query->group_by & 1U << HW_BY_INSTANCE) {
			add_instance(selection, region, i, table);
			continue;
		}
		uint32_t number =
			hw_map_number(&numbers, hw_pair(hw_thread_key(query, instance->thread),
							hw_task_key(query, task)));
		hw_vec_extend(&groups, (size_t)number + 1, 0);
		struct group *group = &groups.at[number];
		group->first = group->first ? group->first : instance;
		hw_durations_add(&group->durations, profile, instance->thread,
				 instance->end - instance->begin);
	}
	hw_vec_each(group, &groups)
		add_row(selection, region, group, table);
	hw_map_deinit(&numbers);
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
	.refused_keys = 1U << HW_BY_LOCK | 1U << HW_BY_FUNCTION | 1U << HW_BY_MODULE,
	.when_empty =
		"The program marked no frame or region. Mark them with hotwait.h or with ITT.",
	.fill = fill,
};
