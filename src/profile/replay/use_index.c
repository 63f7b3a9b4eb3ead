#include "profile/replay/use_index.h"

/** A thread may signal just after it has let the mutex go. */
#define SIGNALS_WITHIN_NS (20 * HW_US)

static bool is_hold(const struct hw_use_row *use)
{
	return use->kind == HW_USE_HOLD || use->kind == HW_USE_RETAKE;
}

static void add_uses(struct hw_use_index *index, struct hw_map *numbers)
{
	const struct hw_profile *profile = index->profile;
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	for (uint32_t id = 0; id < profile->result.uses.count; id++) {
		const struct hw_use_row *use = hw_use_at(index, id);
		if (use->kind <= HW_USE_CHUNK && use->count && use->time <= profile->elapsed_ns &&
		    use->ns <= profile->elapsed_ns)
			hw_vec_push(&in_order, (struct hw_keyed_id){use->time, id});
	}
	hw_sort_by_key(&in_order);
	HW_AUTO_FREE struct {
		uint64_t until;
		uint32_t object;
	} *last_holds = hw_calloc(profile->threads.count, sizeof(*last_holds));
	hw_vec_each(entry, &in_order) {
		const struct hw_use_row *use = hw_use_at(index, entry->id);
		if (use->kind == HW_USE_CHUNK) {
			hw_vec_push(&index->chunks[use->thread], entry->id);
			continue;
		}
		uint32_t scope =
			use->is_shared ? HW_NONE : profile->threads.at[use->thread].process;
		uint32_t id = hw_map_number(numbers, hw_id_key(scope, use->address));
		if (id == index->objects.count)
			hw_vec_push(&index->objects,
				    (struct hw_used_object){.lock = HW_NONE, .guard = HW_NONE});
		struct hw_used_object *object = &index->objects.at[id];
		hw_vec_push(&object->uses, entry->id);
		__auto_type held = &last_holds[use->thread];
		if (is_hold(use))
			*held = (__typeof__(*held)){use->time + use->ns + SIGNALS_WITHIN_NS, id};
		else if (use->kind == HW_USE_SIGNAL && use->time < held->until &&
			 object->guard == HW_NONE)
			object->guard = held->object;
	}
}

static void add_locks(struct hw_use_index *index, const struct hw_map *numbers)
{
	const struct hw_profile *profile = index->profile;
	for (uint32_t id = 0; id < profile->locks.all.count; id++) {
		const struct hw_lock *lock = &profile->locks.all.at[id];
		if (lock->object == HW_NONE || lock->family == HW_NONE)
			continue;
		const struct hw_object_row *row = &profile->result.objects.at[lock->object];
		uint32_t object = hw_map_get(numbers, hw_id_key(row->process, row->address));
		if (object == HW_NONE)
			object = hw_map_get(numbers, hw_id_key(HW_NONE, row->address));
		index->object_of_lock[id] = object;
		if (object != HW_NONE)
			index->objects.at[object].lock = id;
	}
	hw_cleanup(hw_map_deinit) struct hw_map listed = {0};
	hw_vec_each(wait, &profile->locks.waits) {
		uint32_t object = index->object_of_lock[wait->lock];
		size_t count = listed.count;
		if (object != HW_NONE && profile->locks.all.at[wait->lock].is_idle &&
		    hw_map_number(&listed, hw_pair(object, wait->thread)) == count)
			hw_vec_push(&index->objects.at[object].waiters, wait->thread);
	}
}

void hw_use_index_init(struct hw_use_index *index, const struct hw_profile *profile)
{
	*index = (struct hw_use_index){profile,
				       .object_of_lock = hw_new_ids(profile->locks.all.count),
				       .chunks = hw_new_array(hw_ids, profile->threads.count)};
	hw_cleanup(hw_map_deinit) struct hw_map numbers = {0};
	add_uses(index, &numbers);
	add_locks(index, &numbers);
}

void hw_use_index_deinit(struct hw_use_index *index)
{
	hw_vec_each(object, &index->objects) {
		hw_vec_deinit(&object->uses);
		hw_vec_deinit(&object->waiters);
	}
	hw_vec_deinit(&index->objects);
	free(index->object_of_lock);
	for (size_t thread = 0; thread < index->profile->threads.count; thread++)
		hw_vec_deinit(&index->chunks[thread]);
	free(index->chunks);
}

void hw_list_uses(const struct hw_use_index *index, uint32_t object, enum hw_use_kind kind,
		  hw_movements *ret)
{
	hw_vec_each(row, &index->objects.at[object].uses) {
		const struct hw_use_row *use = hw_use_at(index, *row);
		if (use->kind == kind)
			hw_vec_push(ret, (struct hw_movement){use->time, use->thread, use->count});
	}
}

void hw_list_takes(const struct hw_use_index *index, uint32_t object, hw_movements *ret)
{
	const struct hw_used_object *queue = &index->objects.at[object];
	if (queue->guard == HW_NONE) {
		hw_list_uses(index, object, HW_USE_TAKE, ret);
		return;
	}
	const struct hw_thread *threads = index->profile->threads.at;
	const hw_ids *holds = &index->objects.at[queue->guard].uses;
	hw_cleanup(hw_map_deinit) struct hw_map pools = {0};
	hw_cleanup(hw_map_deinit) struct hw_map sites = {0};
	hw_cleanup(hw_map_deinit) struct hw_map last_takes = {0};
	hw_vec_each(waiter, &queue->waiters)
		hw_map_number(&pools, threads[*waiter].pool);
	hw_vec_each(row, holds) {
		const struct hw_use_row *use = hw_use_at(index, *row);
		if (use->kind == HW_USE_RETAKE &&
		    hw_map_get(&pools, threads[use->thread].pool) != HW_NONE)
			hw_map_number(&sites, use->site);
	}
	hw_vec_each(row, holds) {
		const struct hw_use_row *use = hw_use_at(index, *row);
		if (hw_map_get(&pools, threads[use->thread].pool) == HW_NONE ||
		    (sites.count && hw_map_get(&sites, use->site) == HW_NONE))
			continue;
		// A thread that had to wait takes its item only when it gets the mutex back.
		uint32_t *last = hw_map_at(&last_takes, use->thread);
		if (use->kind == HW_USE_RETAKE && use->count == 1 && *last != HW_NONE) {
			ret->at[*last].time = use->time;
			continue;
		}
		*last = (uint32_t)ret->count;
		hw_vec_push(ret, (struct hw_movement){use->time, use->thread, use->count});
	}
	hw_vec_sort(ret, hw_by_leading_time);
}
