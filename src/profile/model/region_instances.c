/** @file Numbers a region's instances, and marks the outliers. */
#include "profile/model/annotations.h"

struct hw_region_instance *hw_add_region_instance(struct hw_annotations *all, uint32_t region,
						  uint32_t thread, uint64_t begin, uint64_t end)
{
	hw_vec_push(&all->regions.at[region].instances, (uint32_t)all->region_instances.count);
	hw_vec_push(&all->region_instances,
		    (struct hw_region_instance){.begin = begin,
						.end = end,
						.region = region,
						.thread = thread,
						.node = HW_NONE,
						.slowest_thread = HW_NONE,
						.first_part = (uint32_t)all->region_parts.count});
	return hw_vec_last(&all->region_instances);
}

static uint64_t median(hw_keyed_ids *values)
{
	hw_sort_by_key(values);
	return (values->at[(values->count - 1) / 2].key + values->at[values->count / 2].key) / 2;
}

/** By the median and the deviation from it, which the outliers themselves do not move. */
static void mark_outliers(struct hw_annotations *all, struct hw_region *region)
{
	enum { FEWEST_INSTANCES = 5 };
	const double deviations = 5 * 1.4826; // Five standard deviations, were the times normal.
	HW_AUTO_FREE hw_keyed_ids values = {0};
	hw_vec_each(id, &region->instances)
		hw_vec_push(&values,
			    (struct hw_keyed_id){all->region_instances.at[*id].end -
							 all->region_instances.at[*id].begin,
						 *id});
	uint64_t usual = region->usual_ns = median(&values);
	hw_vec_each(value, &values)
		value->key = HW_MAX(value->key, usual) - HW_MIN(value->key, usual);
	uint64_t spread = (uint64_t)(deviations * (double)median(&values));
	hw_vec_each(id, &region->instances) {
		struct hw_region_instance *instance = &all->region_instances.at[*id];
		instance->is_outlier =
			values.count >= FEWEST_INSTANCES &&
			instance->end - instance->begin > usual + HW_MAX(spread, usual / 2);
	}
}

void hw_rank_region_instances(struct hw_annotations *all)
{
	HW_AUTO_FREE hw_keyed_ids by_begin = {0};
	hw_vec_each(region, &all->regions) {
		by_begin.count = 0;
		hw_vec_each(id, &region->instances)
			hw_vec_push(&by_begin,
				    (struct hw_keyed_id){all->region_instances.at[*id].begin, *id});
		hw_sort_by_key(&by_begin);
		for (uint32_t i = 0; i < by_begin.count; i++)
			all->region_instances.at[region->instances.at[i] = by_begin.at[i].id]
				.number = i + 1;
		if (by_begin.count)
			mark_outliers(all, region);
	}
}
