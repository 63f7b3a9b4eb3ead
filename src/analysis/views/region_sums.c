#include "analysis/views/region_sums.h"
#include "analysis/table/groups.h"
#include "profile/select/selection_time.h"

enum { MOST_FUNCTIONS = 10, LEAST_SHARE = 50 };

struct summer {
	const struct hw_query *query;
	const struct hw_selection *selection;
	const struct hw_profile *profile;
	/** The selected slices by their time: for each thread, and after those for all together. */
	hw_keyed_ids *slices;
	hw_ids *sums;	///< In their place, for a condensed profile: the selected slices by region.
	double *cpu_ns; ///< By function, for the row in hand.
	hw_ids functions;	 ///< Those that have any.
	uint32_t *times_slowest; ///< By lane, for the row in hand.
};

static void index_slices(struct summer *summer)
{
	const struct hw_selection *selection = summer->selection;
	size_t threads = summer->profile->threads.count;
	bool has_frames = false;
	hw_vec_each(region, &summer->profile->annotations.regions)
		has_frames |= region->kind == HW_REGION_FRAME || region->kind == HW_REGION_MARKED;
	for (uint32_t id = 0; id < selection->slice_count; id++) {
		const struct hw_slice *slice = hw_selection_slice(selection, id);
		if (!hw_selection_has(selection, slice) ||
		    (slice->wall_ns == 0 && slice->state != HW_RUNNING))
			continue;
		struct hw_keyed_id item = {hw_slice_time(slice), id};
		hw_vec_push(&summer->slices[slice->thread], item);
		if (has_frames)
			hw_vec_push(&summer->slices[threads], item);
	}
	for (size_t thread = 0; thread <= threads; thread++)
		hw_sort_by_key(&summer->slices[thread]);
}

static void index_sums(struct summer *summer)
{
	const struct hw_selection *selection = summer->selection;
	for (uint32_t id = 0; id < selection->slice_count; id++) {
		const struct hw_slice *slice = hw_selection_slice(selection, id);
		const struct hw_circumstances *found = hw_circumstances_of(summer->profile, slice);
		const uint32_t lists[] = {found->regions, found->frames};
		for (size_t i = 0; i < HW_COUNT(lists) && hw_selection_has(selection, slice); i++) {
			struct hw_bytes list =
				summer->profile->condensed->region_lists.items.at[lists[i]];
			for (size_t at = 0; at < list.size / sizeof(uint32_t); at++)
				hw_vec_push(&summer->sums[((const uint32_t *)list.at)[at]], id);
		}
	}
}

static void add_slice(struct summer *summer, struct hw_region_row *row, uint32_t id)
{
	const struct hw_selection *selection = summer->selection;
	const struct hw_slice *slice = hw_selection_slice(selection, id);
	row->wall_ns += slice->wall_ns;
	if (slice->state != HW_RUNNING || slice->thread_ns <= 0)
		return;
	uint32_t function = hw_selection_function(selection, hw_selection_node(selection, slice));
	if (summer->cpu_ns[function] == 0)
		hw_vec_push(&summer->functions, function);
	summer->cpu_ns[function] += slice->thread_ns;
	row->cpu_ns += slice->thread_ns;
}

static void add_slices(struct summer *summer, struct hw_region_row *row, const hw_keyed_ids *slices,
		       uint64_t begin, uint64_t end)
{
	for (size_t i = begin ? hw_vec_rank(slices, key, begin - 1) : 0;
	     i < slices->count && slices->at[i].key < end; i++)
		add_slice(summer, row, slices->at[i].id);
}

static void add_instance(struct summer *summer, struct hw_region_row *row, uint32_t id)
{
	const struct hw_profile *profile = summer->profile;
	const struct hw_annotations *all = &profile->annotations;
	const struct hw_region_instance *instance = &all->region_instances.at[id];
	hw_durations_add(&row->durations, profile, instance->thread,
			 instance->end - instance->begin);
	row->total_ns += (double)(instance->end - instance->begin);
	row->barrier_wait_ns += (double)instance->barrier_wait_ns;
	row->imbalance_ns += hw_imbalance_ns(instance);
	row->most_threads = HW_MAX(row->most_threads, instance->part_count);
	if (instance->is_outlier)
		hw_vec_push(&row->outliers, id);
	uint32_t slowest = instance->slowest_thread;
	if (slowest != HW_NONE &&
	    ++summer->times_slowest[profile->threads.at[slowest].lane] > row->times_slowest) {
		row->times_slowest++;
		row->slowest_thread = slowest;
	}
	bool has_opener = false;
	for (uint32_t i = 0; i < instance->part_count; i++) {
		const struct hw_region_part *part = &all->region_parts.at[instance->first_part + i];
		add_slices(summer, row, &summer->slices[part->thread], part->begin, part->end);
		has_opener |= part->thread == instance->thread;
	}
	if (!has_opener)
		add_slices(summer, row,
			   &summer->slices[instance->part_count ? instance->thread
								: profile->threads.count],
			   instance->begin, instance->end);
}

static void list_functions(struct summer *summer, struct hw_region_row *row)
{
	hw_vec_each(function, &summer->functions) {
		if (summer->cpu_ns[*function] >= row->cpu_ns / LEAST_SHARE)
			hw_vec_push(&row->functions,
				    (struct hw_keyed_id){~(uint64_t)summer->cpu_ns[*function],
							 *function});
		summer->cpu_ns[*function] = 0;
	}
	summer->functions.count = 0;
	hw_sort_by_key(&row->functions);
	row->functions.count = HW_MIN(row->functions.count, MOST_FUNCTIONS);
	hw_vec_each(function, &row->functions)
		function->key = ~function->key;
}

static void add_row(struct summer *summer, const struct hw_keyed_id *instances, size_t count,
		    bool is_only_row, hw_region_rows *ret)
{
	const struct hw_profile *profile = summer->profile;
	const struct hw_region_instance *all = profile->annotations.region_instances.at;
	struct hw_region_row row = {.first = &all[instances[0].id], .slowest_thread = HW_NONE};
	for (size_t i = 0; i < count; i++)
		add_instance(summer, &row, instances[i].id);
	for (size_t i = 0; i < count; i++)
		if (all[instances[i].id].slowest_thread != HW_NONE)
			summer->times_slowest
				[profile->threads.at[all[instances[i].id].slowest_thread].lane] = 0;
	row.lacks_slices = profile->condensed && !is_only_row;
	if (profile->condensed && is_only_row)
		hw_vec_each(id, &summer->sums[row.first->region])
			add_slice(summer, &row, *id);
	list_functions(summer, &row);
	hw_vec_push(ret, row);
}

bool hw_is_instance_selected(const struct hw_selection *selection,
			     const struct hw_region_instance *instance)
{
	const struct hw_filters *filters = selection->filters;
	size_t domain_at = selection->profile->annotations.nodes.count + instance->region;
	if ((filters->regions.count && !selection->is_asked_region[instance->region]) ||
	    (filters->domains.count && !selection->is_in_domain[domain_at]))
		return false;
	if (filters->tasks.count
		    ? !hw_selection_has_task(selection,
					     hw_task_of_instance(selection->profile, instance))
		    : filters->instance && instance->number != filters->instance)
		return false;
	bool touches =
		hw_selection_touches(selection, instance->thread, instance->begin, instance->end);
	for (uint32_t i = 0; !touches && i < instance->part_count; i++) {
		const struct hw_region_part *part =
			&selection->profile->annotations.region_parts.at[instance->first_part + i];
		touches = hw_selection_touches(selection, part->thread, part->begin, part->end);
	}
	return touches;
}

static void add_region(struct summer *summer, const struct hw_region *region, hw_region_rows *ret)
{
	const struct hw_query *query = summer->query;
	struct hw_map groups = {0};
	HW_AUTO_FREE hw_keyed_ids by_group = {0};
	hw_vec_each(id, &region->instances) {
		const struct hw_region_instance *instance =
			&summer->profile->annotations.region_instances.at[*id];
		if (!hw_is_instance_selected(summer->selection, instance))
			continue;
		uint64_t group =
			query->group_by & 1U << HW_BY_INSTANCE
				? instance->number
				: hw_map_number(&groups,
						hw_pair(hw_thread_key(query, instance->thread),
							hw_task_key(query, hw_task_of_instance(
										   summer->profile,
										   instance))));
		hw_vec_push(&by_group, (struct hw_keyed_id){group, *id});
	}
	hw_sort_by_key(&by_group);
	for (size_t first = 0, end = 0; first < by_group.count; first = end) {
		end = hw_end_of_run(&by_group, first);
		add_row(summer, &by_group.at[first], end - first, end - first == by_group.count,
			ret);
	}
	hw_map_deinit(&groups);
}

void hw_sum_regions(const struct hw_query *query, hw_region_rows *ret)
{
	const struct hw_selection *selection = query->selection;
	const struct hw_profile *profile = selection->profile;
	const struct hw_annotations *all = &profile->annotations;
	if (!all->regions.count)
		return;
	HW_AUTO_FREE hw_keyed_ids *slices = hw_new_array(hw_keyed_ids, profile->threads.count + 1);
	HW_AUTO_FREE double *cpu_ns = hw_new_array(double, profile->calls.functions.count);
	HW_AUTO_FREE uint32_t *times_slowest = hw_new_array(uint32_t, profile->threads.count);
	HW_AUTO_FREE hw_ids *sums = hw_new_array(hw_ids, all->regions.count);
	struct summer summer = {query, selection, profile, slices,
				sums,  cpu_ns,	  {0},	   times_slowest};
	(profile->condensed ? index_sums : index_slices)(&summer);
	hw_vec_each(region, &all->regions) {
		add_region(&summer, region, ret);
		hw_vec_deinit(&sums[region - all->regions.at]);
	}
	for (size_t thread = 0; thread <= profile->threads.count; thread++)
		hw_vec_deinit(&slices[thread]);
	hw_vec_deinit(&summer.functions);
}

void hw_region_rows_deinit(hw_region_rows *rows)
{
	hw_vec_each(row, rows) {
		hw_durations_deinit(&row->durations);
		hw_vec_deinit(&row->outliers);
		hw_vec_deinit(&row->functions);
	}
	hw_vec_deinit(rows);
}

const struct hw_region_instance *hw_worst_outlier(const struct hw_annotations *all,
						  const struct hw_region_row *row,
						  double *excess_ns)
{
	const struct hw_region_instance *worst = NULL;
	hw_vec_each(id, &row->outliers) {
		const struct hw_region_instance *instance = &all->region_instances.at[*id];
		*excess_ns += (double)(instance->end - instance->begin -
				       all->regions.at[instance->region].usual_ns);
		worst = !worst || instance->end - instance->begin > worst->end - worst->begin
				? instance
				: worst;
	}
	return worst;
}
