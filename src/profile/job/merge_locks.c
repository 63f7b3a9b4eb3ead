/** @file Adds a rank's locks to the job's. The ranks' copies of a lock are one family. */
#include "profile/job/merge.h"

static uint32_t merge_family(struct hw_merger *merger, struct hw_lock_family family,
			     const uint32_t *lock_ids)
{
	const struct hw_result *result = &merger->job->result;
	struct hw_locks *locks = &merger->job->locks;
	uint8_t kind = merger->rank->locks.all.at[family.first].kind;
	family.name = hw_merged_text(merger, family.name);
	family.first = lock_ids[family.first];
	family.place = hw_merged_node(merger, family.place);
	uint64_t scope = 0;
	if (family.variable != HW_NONE) {
		hw_union_object(&merger->names,
				merger->rank->result.variables.at[family.variable].object);
		family.variable =
			hw_union_carry(&merger->names, HW_TABLE_VARIABLES, family.variable);
		scope = hw_pair(result->variables.at[family.variable].file,
				result->variables.at[family.variable].line);
	} else if (family.named_by == HW_BY_CREATION && family.place != HW_NONE) {
		scope = hw_pair(merger->nodes.at[family.place].file,
				merger->nodes.at[family.place].line);
	}
	uint64_t key[] = {(uintptr_t)family.name, hw_pair(family.named_by, kind), scope};
	uint32_t id = hw_intern_bytes(&merger->family_keys, key, sizeof(key));
	if (id == locks->families.count)
		hw_vec_push(&locks->families, family);
	else
		locks->families.at[id].count += family.count;
	return id;
}

static void add_lock(struct hw_merger *merger, const struct hw_lock *own, const uint32_t *families)
{
	struct hw_lock lock = *own;
	lock.name = hw_merged_text(merger, lock.name);
	lock.object = hw_union_object(&merger->names, lock.object);
	lock.family = families[lock.family];
	lock.created = hw_merged_node(merger, lock.created);
	lock.named = HW_NONE;
	lock.last_holder = hw_merged_thread(merger, lock.last_holder);
	lock.last_holder_node = hw_merged_node(merger, lock.last_holder_node);
	lock.releases = (__typeof__(lock.releases)){0};
	hw_vec_each(release, &own->releases)
		hw_vec_push(&lock.releases,
			    (struct hw_release){release->time + merger->begin_ns,
						hw_merged_thread(merger, release->thread),
						hw_merged_node(merger, release->node),
						release->wakes_all});
	hw_vec_push(&merger->job->locks.all, lock);
}

static struct hw_lock_wait merged_wait(struct hw_merger *merger, struct hw_lock_wait wait,
				       const uint32_t *lock_ids)
{
	wait.begin += merger->begin_ns;
	wait.end += merger->begin_ns;
	wait.woken_at += merger->begin_ns;
	wait.critical_ns /= merger->job->rank_count;
	wait.thread = hw_merged_thread(merger, wait.thread);
	wait.node = hw_merged_node(merger, wait.node);
	wait.lock = lock_ids[wait.lock];
	wait.waker = hw_merged_thread(merger, wait.waker);
	wait.waker_node = hw_merged_node(merger, wait.waker_node);
	if (wait.sum != HW_NONE)
		wait.sum = hw_union_carry(&merger->names, HW_TABLE_SYNCS, wait.sum);
	return wait;
}

void hw_merge_locks(struct hw_merger *merger)
{
	const struct hw_locks *own = &merger->rank->locks;
	struct hw_locks *locks = &merger->job->locks;
	HW_AUTO_FREE uint32_t *lock_ids = hw_new_ids(own->all.count);
	for (uint32_t id = 0, next = (uint32_t)locks->all.count; id < own->all.count; id++)
		if (own->all.at[id].family != HW_NONE) // Nothing refers to the others.
			lock_ids[id] = next++;
	HW_AUTO_FREE uint32_t *families = hw_new_ids(own->families.count);
	for (size_t id = 0; id < own->families.count; id++)
		families[id] = merge_family(merger, own->families.at[id], lock_ids);
	hw_vec_each(lock, &own->all)
		if (lock->family != HW_NONE)
			add_lock(merger, lock, families);
	hw_vec_each(wait, &own->waits)
		hw_vec_push(&locks->waits, merged_wait(merger, *wait, lock_ids));
	hw_vec_each(hold, &own->holds)
		hw_vec_push(&locks->holds, merged_wait(merger, *hold, lock_ids));
	hw_vec_each(deadlock, &own->deadlocks) {
		struct hw_deadlock moved = {.since = deadlock->since + merger->begin_ns};
		hw_vec_each(wait, &deadlock->waits)
			hw_vec_push(&moved.waits, hw_moved(*wait, merger->first_lock_wait));
		hw_vec_push(&locks->deadlocks, moved);
	}
}
