#include "profile/model/region_instances.h"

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
static void find_outliers(struct hw_annotations *all, struct hw_region *region)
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
			find_outliers(all, region);
	}
}

void hw_append_regions(struct hw_annotations *all, struct hw_annotations more)
{
	uint32_t first_region = (uint32_t)all->regions.count;
	hw_vec_each(region, &more.regions) {
		hw_vec_each(id, &region->instances)
			*id += (uint32_t)all->region_instances.count;
		hw_vec_push(&all->regions, *region);
	}
	hw_vec_reserve(&all->region_instances,
		       all->region_instances.count + more.region_instances.count);
	hw_vec_each(instance, &more.region_instances) {
		instance->region += first_region;
		hw_vec_push(&all->region_instances, *instance);
	}
	all->region_parts = more.region_parts;
	hw_vec_deinit(&more.regions);
	hw_vec_deinit(&more.region_instances);
}
