#include "profile/job/merge_annotations.h"

#include "profile/job/roles.h"
#include "profile/model/region_instances.h"

// clang-format off
#define HW_ROLE_LABEL(x) (x) = hw_union_id(&merger->names, HW_TABLE_LABELS, x)
#define HW_ROLE_TASK(x) (x) = hw_moved(x, merger->first_task)
#define HW_ROLE_TASK_NODE(x) (x) = hw_mapped(x, &merger->task_node_ids)
#define HW_ROLE_PACKED_THREAD(x) (x) = hw_moved(x, merger->first_thread) & HW_TASK_THREAD_MASK
#define HW_ROLE_REGION(x) (x) = hw_mapped(x, &merger->region_ids)

#define TASK_ROLES(X) X(TIME, begin) X(TIME, end) X(LABEL, label) X(TASK, parent) \
	X(TASK_NODE, node) X(PACKED_THREAD, thread) X(KEPT, kind) X(KEPT, is_open) \
	X(KEPT, changed_threads)
HW_DEFINE_MERGED(merged_task, hw_task, TASK_ROLES)
#define TASK_NODE_ROLES(X) X(TEXT, name) X(TEXT, domain) X(TASK_NODE, parent) X(KEPT, depth)
HW_DEFINE_MERGED(merged_task_node, hw_task_node, TASK_NODE_ROLES)
#define CHANGE_ROLES(X) X(TIME, time) X(TASK, task)
HW_DEFINE_MERGED(merged_change, hw_task_change, CHANGE_ROLES)
// `usual_ns`, `number` and `is_outlier` are worked out again after the last rank.
#define REGION_ROLES(X) X(TEXT, name) X(TEXT, domain) X(KEPT, kind) X(STRING, file) X(KEPT, line) \
	X(EMPTIED, instances) X(BY_HAND, usual_ns) X(EMPTIED, origin)
HW_DEFINE_MERGED(merged_region, hw_region, REGION_ROLES)
#define INSTANCE_ROLES(X) X(TIME, begin) X(TIME, end) X(KEPT, barrier_wait_ns) X(REGION, region) \
	X(BY_HAND, number) X(THREAD, thread) X(NODE, node) X(THREAD, slowest_thread) \
	X(BY_HAND, first_part) X(BY_HAND, part_count) X(BY_HAND, is_outlier)
HW_DEFINE_MERGED(merged_instance, hw_region_instance, INSTANCE_ROLES)
#define PART_ROLES(X) X(TIME, begin) X(TIME, end) X(THREAD, thread)
HW_DEFINE_MERGED(merged_part, hw_region_part, PART_ROLES)
#define MARKER_ROLES(X) X(TEXT, name) X(TEXT, domain) X(TIME, begin) X(TIME, end) \
	X(THREAD, thread) X(KEPT, has_duration)
HW_DEFINE_MERGED(merged_marker, hw_marker, MARKER_ROLES)
#define VALUE_ROLES(X) X(TIME, time) X(KEPT, value) X(THREAD, thread) X(LABEL, label)
HW_DEFINE_MERGED(merged_value, hw_counter_value, VALUE_ROLES)
#define ANNOTATIONS_ROLES(X) X(BY_HAND, tasks) X(BY_HAND, nodes) X(BY_HAND, changes) \
	X(BY_HAND, regions) X(BY_HAND, region_instances) X(BY_HAND, region_parts) \
	X(BY_HAND, markers) X(BY_HAND, counter_values) X(BY_HAND, metadata)
HW_CHECK_ROLES(hw_annotations, ANNOTATIONS_ROLES)
// clang-format on

static uint32_t match_task_node(struct hw_merger *merger, struct hw_task_node node)
{
	struct hw_annotations *all = &merger->job->annotations;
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
	hw_vec_each(node, &own->nodes)
		hw_vec_push(&merger->task_node_ids,
			    match_task_node(merger, merged_task_node(merger, *node)));
	hw_vec_each(task, &own->tasks)
		hw_vec_push(&all->tasks, merged_task(merger, *task));
	hw_vec_each(changes, &own->changes) {
		struct hw_task_changes merged = {0};
		for (size_t i = 0; i < changes->all.count; i++) {
			struct hw_task_change change =
				merged_change(merger, hw_task_changes_get(changes, i));
			hw_task_changes_add(&merged, change.time, change.task);
		}
		hw_vec_push(&all->changes, merged);
	}
}

/** Regions that one rank tells apart, with the same name and line, stay apart in their order. */
static uint32_t match_region(struct hw_merger *merger, struct hw_region region,
			     struct hw_map *taken)
{
	struct hw_annotations *all = &merger->job->annotations;
	bool is_named_by_user = region.kind == HW_REGION_FRAME || region.kind == HW_REGION_MARKED;
	uint32_t id;
	for (uint32_t twin = 0;; twin++) {
		uint64_t key[] = {(uintptr_t)region.name, (uintptr_t)region.domain,
				  hw_pair(region.kind, twin),
				  is_named_by_user ? 0 : hw_pair(region.file, region.line)};
		id = hw_intern_bytes(&merger->region_keys, key, sizeof(key));
		if (hw_map_get(taken, id) == HW_NONE)
			break;
	}
	hw_map_number(taken, id);
	if (id == all->regions.count)
		hw_vec_push(&all->regions, region);
	return id;
}

static void add_instance(struct hw_merger *merger, const struct hw_region_instance *own)
{
	const struct hw_profile *rank = merger->rank;
	struct hw_annotations *all = &merger->job->annotations;
	struct hw_region_instance merged = merged_instance(merger, *own);
	merged.first_part = (uint32_t)all->region_parts.count;
	for (uint32_t i = own->first_part; i < own->first_part + own->part_count; i++)
		hw_vec_push(&all->region_parts,
			    merged_part(merger, rank->annotations.region_parts.at[i]));
	// With no parts, a frame would take in the threads of the other ranks too.
	for (uint32_t id = 0; !own->part_count && id < rank->threads.count; id++)
		if (id == own->thread || (rank->threads.at[id].begin < own->end &&
					  rank->threads.at[id].end > own->begin))
			hw_vec_push(&all->region_parts,
				    merged_part(merger,
						(struct hw_region_part){own->begin, own->end, id}));
	merged.part_count = (uint32_t)all->region_parts.count - merged.first_part;
	hw_vec_push(&all->regions.at[merged.region].instances,
		    (uint32_t)all->region_instances.count);
	hw_vec_push(&all->region_instances, merged);
}

static void merge_regions(struct hw_merger *merger)
{
	const struct hw_annotations *own = &merger->rank->annotations;
	hw_cleanup(hw_map_deinit) struct hw_map taken = {0};
	hw_vec_each(region, &own->regions)
		hw_vec_push(&merger->region_ids,
			    match_region(merger, merged_region(merger, *region), &taken));
	hw_vec_each(instance, &own->region_instances)
		add_instance(merger, instance);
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
	hw_vec_each(marker, &merger->rank->annotations.markers)
		hw_vec_push(&all->markers, merged_marker(merger, *marker));
	hw_vec_each(value, &merger->rank->annotations.counter_values)
		hw_vec_push(&all->counter_values, merged_value(merger, *value));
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
