#include "profile/model/region_instances.h"

struct hw_region_instance *hw_add_region_instance(struct hw_annotations *all, uint32_t region,
						  uint32_t thread, uint64_t begin, uint64_t end)
{
	hw_vec_push(&all->regions.at[region].instances, (uint32_t)all->region_instances.count);
	hw_vec_push(&all->region_instances,
		    (struct hw_region_instance){.begin = begin,
						.end = HW_MAX(begin, end),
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

void hw_unshare_regions(struct hw_annotations *all)
{
	hw_vec_unshare(&all->regions);
	hw_vec_each(region, &all->regions)
		hw_vec_unshare(&region->instances);
	hw_vec_unshare(&all->region_instances);
}

struct stretch {
	uint64_t begin, end;
	uint32_t instance;
};

typedef HW_VEC(struct stretch) stretches;

static int outer_first(const void *a, const void *b)
{
	const struct stretch *left = a, *right = b;
	return left->begin != right->begin ? HW_COMPARE(left->begin, right->begin)
					   : HW_COMPARE(right->end, left->end);
}

static void list_changes(stretches *all, hw_keyed_ids *ret)
{
	hw_vec_sort(all, outer_first);
	HW_AUTO_FREE stretches open = {0};
	for (size_t i = 0; i <= all->count; i++) {
		uint64_t next = i < all->count ? all->at[i].begin : UINT64_MAX;
		while (open.count && hw_vec_last(&open)->end <= next) {
			uint64_t time = hw_vec_last(&open)->end;
			while (open.count && hw_vec_last(&open)->end <= time)
				open.count--;
			hw_vec_push(ret, (struct hw_keyed_id){
						 time, open.count ? hw_vec_last(&open)->instance
								  : HW_NONE});
		}
		if (i == all->count)
			break;
		hw_vec_push(&open, all->at[i]);
		hw_vec_push(ret, (struct hw_keyed_id){next, all->at[i].instance});
	}
}

void hw_region_index_init(struct hw_region_index *index, const struct hw_annotations *all,
			  const bool *has_instance)
{
	size_t count = all->changes.count;
	*index = (struct hw_region_index){hw_new_array(hw_keyed_ids, count + 1), count};
	HW_AUTO_FREE stretches *by_thread = hw_new_array(stretches, count + 1);
	for (uint32_t id = 0; id < all->region_instances.count; id++) {
		if (!has_instance[id])
			continue;
		const struct hw_region_instance *instance = &all->region_instances.at[id];
		struct stretch whole = {instance->begin, instance->end, id};
		if (!instance->part_count)
			hw_vec_push(&by_thread[count], whole);
		for (uint32_t i = 0; i < instance->part_count; i++) {
			const struct hw_region_part *part =
				&all->region_parts.at[instance->first_part + i];
			hw_vec_push(&by_thread[part->thread],
				    (struct stretch){part->begin, part->end, id});
		}
		// The thread that waits for the others is inside too.
		if (all->regions.at[instance->region].kind == HW_REGION_THREADS)
			hw_vec_push(&by_thread[instance->thread], whole);
	}
	for (size_t thread = 0; thread <= count; thread++) {
		list_changes(&by_thread[thread], &index->changes[thread]);
		hw_vec_deinit(&by_thread[thread]);
	}
}

void hw_region_index_deinit(struct hw_region_index *index)
{
	for (size_t thread = 0; index->changes && thread <= index->thread_count; thread++)
		hw_vec_deinit(&index->changes[thread]);
	free(index->changes);
}

/** Lowers `*until` to the next change. */
static uint32_t look_up(const hw_keyed_ids *changes, uint64_t time, uint64_t *until)
{
	size_t rank = hw_vec_rank(changes, key, time);
	if (until && rank < changes->count)
		*until = HW_MIN(*until, changes->at[rank].key);
	return rank ? changes->at[rank - 1].id : HW_NONE;
}

uint32_t hw_region_at(const struct hw_region_index *index, uint32_t thread, uint64_t time,
		      uint64_t *until)
{
	uint32_t own = look_up(&index->changes[thread], time, until),
		 frame = look_up(&index->changes[index->thread_count], time, until);
	return own != HW_NONE ? own : frame;
}
