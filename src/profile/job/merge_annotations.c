/** @file Adds a rank's tasks, regions, marks and counters to the job's, matching them by name. */
#include "profile/job/merge.h"
#include "profile/model/region_instances.h"

static uint32_t merge_task_node(struct hw_merger *merger, struct hw_task_node node,
				const uint32_t *ids)
{
	struct hw_annotations *all = &merger->job->annotations;
	node.name = hw_merged_text(merger, node.name);
	node.domain = hw_merged_text(merger, node.domain);
	node.parent = node.parent == HW_NONE ? HW_NONE : ids[node.parent];
	uint64_t key[] = {(uintptr_t)node.name, (uintptr_t)node.domain, node.parent};
	uint32_t id = hw_intern_bytes(&merger->task_keys, key, sizeof(key));
	if (id == all->nodes.count)
		hw_vec_push(&all->nodes, node);
	return id;
}

static void merge_tasks(struct hw_merger *merger)
{
	const struct hw_annotations *own = &merger->rank->annotations;
	struct hw_annotations *all = &merger->job->annotations;
	HW_AUTO_FREE uint32_t *nodes = hw_new_ids(own->nodes.count);
	for (size_t id = 0; id < own->nodes.count; id++)
		nodes[id] = merge_task_node(merger, own->nodes.at[id], nodes);
	for (size_t id = 0; id < own->tasks.count; id++) {
		struct hw_task task = own->tasks.at[id];
		task.begin += merger->begin_ns;
		task.end += merger->begin_ns;
		task.label = hw_union_id(&merger->names, HW_TABLE_LABELS, task.label);
		task.thread = hw_merged_thread(merger, task.thread) & HW_TASK_THREAD_MASK;
		task.parent = hw_moved(task.parent, merger->first_task);
		task.node = task.node == HW_NONE ? HW_NONE : nodes[task.node];
		hw_vec_push(&all->tasks, task);
	}
	hw_vec_each(changes, &own->changes) {
		struct hw_task_changes moved = {0};
		for (size_t i = 0; i < changes->all.count; i++) {
			struct hw_task_change change = hw_task_changes_get(changes, i);
			hw_task_changes_add(&moved, change.time + merger->begin_ns,
					    hw_moved(change.task, merger->first_task));
		}
		hw_vec_push(&all->changes, moved);
	}
}

/** Regions that one rank tells apart, with the same name and line, stay apart in their order. */
static uint32_t merge_region(struct hw_merger *merger, struct hw_region region,
			     struct hw_map *taken)
{
	struct hw_annotations *all = &merger->job->annotations;
	region.name = hw_merged_text(merger, region.name);
	region.domain = hw_merged_text(merger, region.domain);
	region.file = hw_merged_string(merger, region.file);
	region.instances = (hw_ids){0};
	uint32_t id;
	for (uint32_t twin = 0;; twin++) {
		uint64_t key[] = {
			(uintptr_t)region.name, (uintptr_t)region.domain,
			hw_pair(region.kind, twin),
			region.kind <= HW_REGION_MARKED ? 0 : hw_pair(region.file, region.line)};
		id = hw_intern_bytes(&merger->region_keys, key, sizeof(key));
		if (hw_map_get(taken, id) == HW_NONE)
			break;
	}
	hw_map_number(taken, id);
	if (id == all->regions.count)
		hw_vec_push(&all->regions, region);
	return id;
}

static void add_part(struct hw_merger *merger, uint64_t begin, uint64_t end, uint32_t thread)
{
	struct hw_annotations *all = &merger->job->annotations;
	hw_vec_push(&all->region_parts,
		    (struct hw_region_part){begin + merger->begin_ns, end + merger->begin_ns,
					    hw_merged_thread(merger, thread)});
	hw_vec_last(&all->region_instances)->part_count++;
}

static void add_instance(struct hw_merger *merger, const struct hw_region_instance *own,
			 uint32_t region)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_region_instance *added = hw_add_region_instance(
		&merger->job->annotations, region, hw_merged_thread(merger, own->thread),
		own->begin + merger->begin_ns, own->end + merger->begin_ns);
	added->barrier_wait_ns = own->barrier_wait_ns;
	added->node = hw_merged_node(merger, own->node);
	added->slowest_thread = hw_merged_thread(merger, own->slowest_thread);
	for (uint32_t i = 0; i < own->part_count; i++) {
		const struct hw_region_part *part =
			&rank->annotations.region_parts.at[own->first_part + i];
		add_part(merger, part->begin, part->end, part->thread);
	}
	// With no parts, a frame would take in the threads of the other ranks too.
	for (uint32_t id = 0; !own->part_count && id < rank->threads.count; id++)
		if (id == own->thread || (rank->threads.at[id].begin < own->end &&
					  rank->threads.at[id].end > own->begin))
			add_part(merger, own->begin, own->end, id);
}

static void merge_regions(struct hw_merger *merger)
{
	const struct hw_annotations *own = &merger->rank->annotations;
	HW_AUTO_FREE uint32_t *regions = hw_new_ids(own->regions.count);
	hw_cleanup(hw_map_deinit) struct hw_map taken = {0};
	for (size_t id = 0; id < own->regions.count; id++)
		regions[id] = merge_region(merger, own->regions.at[id], &taken);
	hw_vec_each(instance, &own->region_instances)
		add_instance(merger, instance, regions[instance->region]);
}

static void merge_marks(struct hw_merger *merger)
{
	const struct hw_annotations *own = &merger->rank->annotations;
	struct hw_annotations *all = &merger->job->annotations;
	for (size_t id = 0; id < own->markers.count; id++) {
		struct hw_marker marker = own->markers.at[id];
		marker.name = hw_merged_text(merger, marker.name);
		marker.domain = hw_merged_text(merger, marker.domain);
		marker.begin += merger->begin_ns;
		marker.end += merger->begin_ns;
		marker.thread = hw_merged_thread(merger, marker.thread);
		hw_vec_push(&all->markers, marker);
	}
	hw_vec_each(value, &own->counter_values)
		hw_vec_push(&all->counter_values,
			    (struct hw_counter_value){
				    value->time + merger->begin_ns, value->value,
				    hw_merged_thread(merger, value->thread),
				    hw_union_id(&merger->names, HW_TABLE_LABELS, value->label)});
}

void hw_merge_annotations(struct hw_merger *merger)
{
	struct hw_annotations *all = &merger->job->annotations;
	const size_t first_owner[] = {[HW_OF_TASK] = all->tasks.count,
				      [HW_OF_REGION_INSTANCE] = all->region_instances.count,
				      [HW_OF_MARKER] = all->markers.count};
	hw_vec_each(item, &merger->rank->annotations.metadata)
		hw_vec_push(&all->metadata,
			    (struct hw_keyed_id){
				    item->key + first_owner[item->key >> 32],
				    hw_union_carry(&merger->names, HW_TABLE_NOTES, item->id)});
	merge_tasks(merger);
	merge_regions(merger);
	merge_marks(merger);
}

void hw_order_merged_annotations(struct hw_annotations *all)
{
	hw_sort_by_key(&all->metadata);
	hw_rank_region_instances(all);
	HW_AUTO_FREE hw_keyed_ids by_time = {0};
	for (uint32_t id = 0; id < all->counter_values.count; id++)
		hw_vec_push(&by_time, (struct hw_keyed_id){all->counter_values.at[id].time, id});
	hw_sort_by_key(&by_time);
	HW_AUTO_FREE struct hw_counter_value *unordered = all->counter_values.at;
	all->counter_values = (__typeof__(all->counter_values)){0};
	hw_vec_each(item, &by_time)
		hw_vec_push(&all->counter_values, unordered[item->id]);
}
