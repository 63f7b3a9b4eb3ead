#include "profile/condense/run_regions.h"

#include <inttypes.h>

static uint32_t match_region(struct hw_run_regions *regions, const struct hw_condenser *condenser,
			     const struct hw_region *own)
{
	HW_AUTO_FREE char *key = hw_format("%d %" PRIu64 " %s", own->kind, own->origin, own->name);
	uint32_t id = hw_intern(&regions->keys, key);
	if (id == regions->found.regions.count)
		hw_vec_push(&regions->found.regions,
			    (struct hw_region){hw_arena_strdup(&condenser->run->arena, own->name),
					       "", .kind = own->kind});
	// Segments come from the last, so the place that stays is that of the first instance.
	regions->found.regions.at[id].file = own->file;
	regions->found.regions.at[id].line = own->line;
	return id;
}

static uint32_t add_instance(struct hw_run_regions *regions, const struct hw_condenser *condenser,
			     const struct hw_region_instance *own)
{
	struct hw_annotations *all = &regions->found;
	uint32_t region = regions->region_ids.at[own->region] -
			  (uint32_t)condenser->run->annotations.regions.count;
	struct hw_region_instance *added =
		hw_add_region_instance(all, region, own->thread, own->begin, own->end);
	added->barrier_wait_ns = own->barrier_wait_ns;
	added->node = hw_run_node(condenser, own->node);
	added->slowest_thread = own->slowest_thread;
	added->part_count = own->part_count;
	for (uint32_t i = 0; i < own->part_count; i++)
		hw_vec_push(&all->region_parts,
			    condenser->segment->annotations.region_parts.at[own->first_part + i]);
	return (uint32_t)all->region_instances.count - 1;
}

/** Each segment has the waiting in its own core, and an earlier one knows better how it began. */
static void extend_back(struct hw_annotations *all, uint32_t id,
			const struct hw_region_instance *earlier)
{
	struct hw_region_instance *instance = &all->region_instances.at[id];
	instance->barrier_wait_ns += earlier->barrier_wait_ns;
	uint64_t begin = HW_MIN(earlier->begin, instance->end);
	for (uint32_t i = 0; i < instance->part_count; i++) {
		struct hw_region_part *part = &all->region_parts.at[instance->first_part + i];
		part->begin = part->begin == instance->begin ? begin : HW_MAX(part->begin, begin);
	}
	instance->begin = begin;
}

static void take_instance(struct hw_run_regions *regions, const struct hw_condenser *condenser,
			  const struct hw_region_instance *own, const struct hw_map *later)
{
	const struct hw_annotations *all = &condenser->segment->annotations;
	const struct hw_segment *segment = &condenser->segment->segment;
	enum hw_region_kind kind = all->regions.at[own->region].kind;
	if (kind == HW_REGION_THREADS) { // Whether its creator shares the work shows at its start.
		if (hw_segment_counts(segment, own->begin))
			add_instance(regions, condenser, own);
		return;
	}
	// A phase has no opener, and may be named by a lock that segments call differently.
	uint32_t thread = own->thread;
	for (uint32_t i = 0; kind == HW_REGION_BARRIER && i < own->part_count; i++)
		thread = HW_MIN(thread, all->region_parts.at[own->first_part + i].thread);
	uint64_t key = hw_pair(
		kind == HW_REGION_BARRIER ? HW_NONE : regions->region_ids.at[own->region], thread);
	bool ends_here = hw_segment_counts(segment, HW_MAX(own->end, own->begin + 1) - 1);
	uint32_t id = ends_here ? add_instance(regions, condenser, own) : hw_map_get(later, key);
	if (id != HW_NONE && !ends_here)
		extend_back(&regions->found, id, own);
	if (id != HW_NONE && own->begin < segment->core.begin)
		*hw_map_at(&regions->open, key) = id;
}

/** Events are keyed by their time. The lowest bit of the id says whether the region is entered. */
static void add_stay(hw_keyed_ids *events, uint32_t region, uint64_t begin, uint64_t end)
{
	if (begin >= end)
		return;
	hw_vec_push(events, (struct hw_keyed_id){begin, 2 * region + 1});
	hw_vec_push(events, (struct hw_keyed_id){end, 2 * region});
}

static void add_stays(struct hw_run_regions *regions, const struct hw_annotations *all,
		      const struct hw_region_instance *instance)
{
	uint32_t region = regions->region_ids.at[instance->region];
	bool has_opener = false;
	for (uint32_t i = 0; i < instance->part_count; i++) {
		const struct hw_region_part *part = &all->region_parts.at[instance->first_part + i];
		add_stay(&regions->lists.at[part->thread], region, part->begin, part->end);
		has_opener |= part->thread == instance->thread;
	}
	if (!has_opener)
		add_stay(instance->part_count ? &regions->lists.at[instance->thread]
					      : hw_vec_last(&regions->lists),
			 region, instance->begin, instance->end);
}

/** Replaces each event's id with the list of the regions that are open after it. */
static void list_open_regions(hw_keyed_ids *events, struct hw_interner *lists)
{
	hw_sort_by_key(events);
	HW_AUTO_FREE hw_ids open = {0};
	hw_vec_reserve(&open, 1);
	hw_vec_each(event, events) {
		uint32_t region = event->id / 2;
		size_t at = 0;
		while (at < open.count && open.at[at] < region)
			at++;
		if (event->id % 2) {
			hw_vec_push(&open, region);
			memmove(open.at + at + 1, open.at + at,
				(open.count - 1 - at) * sizeof(region));
			open.at[at] = region;
		} else {
			memmove(open.at + at, open.at + at + 1,
				(--open.count - at) * sizeof(region));
		}
		event->id = hw_intern_bytes(lists, open.at, open.count * sizeof(region));
	}
}

void hw_run_regions_add(struct hw_run_regions *regions, const struct hw_condenser *condenser)
{
	const struct hw_annotations *own = &condenser->segment->annotations;
	const struct hw_segment *segment = &condenser->segment->segment;
	uint32_t marked = (uint32_t)condenser->run->annotations.regions.count;
	regions->region_ids.count = 0;
	for (uint32_t id = 0; id < own->regions.count; id++)
		hw_vec_push(&regions->region_ids,
			    id < marked ? id
					: marked + match_region(regions, condenser,
								&own->regions.at[id]));
	hw_vec_extend(&regions->lists, condenser->run->threads.count + 1, 0);
	hw_vec_each(list, &regions->lists)
		list->count = 0;
	hw_cleanup(hw_map_deinit) struct hw_map later = regions->open;
	regions->open = (struct hw_map){0};
	hw_vec_each(instance, &own->region_instances) {
		if (!hw_touches_core(segment, instance->begin, instance->end))
			continue;
		add_stays(regions, own, instance);
		if (instance->region >= marked)
			take_instance(regions, condenser, instance, &later);
	}
	hw_vec_each(list, &regions->lists)
		list_open_regions(list, &condenser->condensed->region_lists);
}

static uint32_t list_at(const hw_keyed_ids *changes, uint64_t time)
{
	size_t rank = hw_vec_rank_near(changes, key, time);
	return rank ? changes->at[rank - 1].id : 0;
}

void hw_place_in_regions(const struct hw_run_regions *regions, const struct hw_condenser *condenser,
			 const struct hw_slice *slice, struct hw_circumstances *ret)
{
	uint32_t innermost = hw_selection_region(condenser->selection, slice);
	ret->region =
		innermost == HW_NONE
			? HW_NONE
			: regions->region_ids
				  .at[condenser->segment->annotations.region_instances.at[innermost]
					      .region];
	// Only real time and CPU time are summed for regions.
	bool counts = slice->wall_ns > 0 || slice->state == HW_RUNNING;
	ret->regions =
		counts ? list_at(&regions->lists.at[slice->thread], hw_slice_time(slice)) : 0;
	ret->frames = counts ? list_at(hw_vec_last(&regions->lists), hw_slice_time(slice)) : 0;
}

void hw_run_regions_finish(struct hw_run_regions *regions, const struct hw_condenser *condenser)
{
	hw_rank_region_instances(&regions->found);
	hw_append_regions(&condenser->run->annotations, regions->found);
	hw_map_deinit(&regions->open);
	hw_interner_deinit(&regions->keys);
	hw_vec_deinit(&regions->region_ids);
	hw_vec_each(list, &regions->lists)
		hw_vec_deinit(list);
	hw_vec_deinit(&regions->lists);
}
