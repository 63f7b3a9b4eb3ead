#include "profile/job/merge_locks.h"

#include "profile/job/roles.h"

static uint32_t merged_variable(struct hw_merger *merger, uint32_t variable)
{
	hw_union_object(&merger->names, merger->rank->result.variables.at[variable].object);
	return hw_union_carry(&merger->names, HW_TABLE_VARIABLES, variable);
}

// clang-format off
#define HW_ROLE_LOCK(x) (x) = hw_mapped(x, &merger->lock_ids)
#define HW_ROLE_FAMILY(x) (x) = hw_mapped(x, &merger->family_ids)
#define HW_ROLE_OBJECT(x) (x) = hw_union_object(&merger->names, x)
#define HW_ROLE_VARIABLE(x) (x) = (x) == HW_NONE ? HW_NONE : merged_variable(merger, x)
#define HW_ROLE_SYNC(x) (x) = (x) == HW_NONE ? HW_NONE : hw_union_carry(&merger->names, HW_TABLE_SYNCS, x)
#define HW_ROLE_FORGOTTEN(x) (x) = HW_NONE

#define FAMILY_ROLES(X) X(TEXT, name) X(KEPT, named_by) X(LOCK, first) X(KEPT, count) \
	X(NODE, place) X(VARIABLE, variable)
HW_DEFINE_MERGED(merged_family, hw_lock_family, FAMILY_ROLES)
#define LOCK_ROLES(X) X(TEXT, name) X(OBJECT, object) X(FAMILY, family) X(NODE, created) \
	X(FORGOTTEN, named) X(KEPT, count) X(KEPT, kind) X(KEPT, is_idle) X(EMPTIED, releases) \
	X(THREAD, last_holder) X(NODE, last_holder_node) X(EMPTIED, born_at) X(EMPTIED, member)
HW_DEFINE_MERGED(merged_lock, hw_lock, LOCK_ROLES)
#define RELEASE_ROLES(X) X(TIME, time) X(THREAD, thread) X(NODE, node) X(KEPT, wakes_all)
HW_DEFINE_MERGED(merged_release, hw_release, RELEASE_ROLES)
#define WAIT_ROLES(X) X(TIME, begin) X(TIME, end) X(TIME, woken_at) X(SHARED, critical_ns) \
	X(THREAD, thread) X(NODE, node) X(LOCK, lock) X(THREAD, waker) X(NODE, waker_node) \
	X(LOCK_WAIT, ahead) X(SYNC, sum) X(KEPT, spins) X(KEPT, gave_up) X(KEPT, never_ended) \
	X(KEPT, is_continued) X(KEPT, is_estimated) X(KEPT, is_retaking)
HW_DEFINE_MERGED(merged_wait, hw_lock_wait, WAIT_ROLES)
#define DEADLOCK_ROLES(X) X(EMPTIED, waits) X(TIME, since)
HW_DEFINE_MERGED(merged_deadlock, hw_deadlock, DEADLOCK_ROLES)
#define LOCKS_ROLES(X) X(BY_HAND, all) X(BY_HAND, families) X(BY_HAND, waits) X(BY_HAND, holds) \
	X(BY_HAND, deadlocks)
HW_CHECK_ROLES(hw_locks, LOCKS_ROLES)
// clang-format on

static uint32_t match_family(struct hw_merger *merger, const struct hw_lock_family *own)
{
	const struct hw_result *result = &merger->job->result;
	struct hw_locks *locks = &merger->job->locks;
	struct hw_lock_family family = merged_family(merger, *own);
	uint64_t scope = 0;
	if (family.variable != HW_NONE)
		scope = hw_pair(result->variables.at[family.variable].file,
				result->variables.at[family.variable].line);
	else if (family.named_by == HW_BY_CREATION && family.place != HW_NONE)
		scope = hw_pair(merger->nodes.at[family.place].file,
				merger->nodes.at[family.place].line);
	uint8_t kind = merger->rank->locks.all.at[own->first].kind;
	uint64_t key[] = {(uintptr_t)family.name, hw_pair(family.named_by, kind), scope};
	uint32_t id = hw_intern_bytes(&merger->family_keys, key, sizeof(key));
	if (id == locks->families.count)
		hw_vec_push(&locks->families, family);
	else
		locks->families.at[id].count += family.count;
	return id;
}

void hw_merge_locks(struct hw_merger *merger)
{
	const struct hw_locks *own = &merger->rank->locks;
	struct hw_locks *locks = &merger->job->locks;
	uint32_t next = (uint32_t)locks->all.count;
	hw_vec_each(lock, &own->all) // Nothing refers to one without a family.
		hw_vec_push(&merger->lock_ids, lock->family == HW_NONE ? HW_NONE : next++);
	hw_vec_each(family, &own->families)
		hw_vec_push(&merger->family_ids, match_family(merger, family));
	hw_vec_each(lock, &own->all) {
		if (lock->family == HW_NONE)
			continue;
		struct hw_lock merged = merged_lock(merger, *lock);
		hw_vec_each(release, &lock->releases)
			hw_vec_push(&merged.releases, merged_release(merger, *release));
		hw_vec_push(&locks->all, merged);
	}
	hw_vec_each(wait, &own->waits)
		hw_vec_push(&locks->waits, merged_wait(merger, *wait));
	hw_vec_each(hold, &own->holds)
		hw_vec_push(&locks->holds, merged_wait(merger, *hold));
	hw_vec_each(deadlock, &own->deadlocks) {
		struct hw_deadlock merged = merged_deadlock(merger, *deadlock);
		hw_vec_each(wait, &deadlock->waits)
			hw_vec_push(&merged.waits, hw_moved(*wait, merger->first_lock_wait));
		hw_vec_push(&locks->deadlocks, merged);
	}
}
