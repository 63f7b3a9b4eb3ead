#include "profile/contention/deadlocks.h"

#include "base/clock.h"

/** What a thread holds is known only as of its wait's begin, so a brief cycle may not be real. */
#define SURELY_STUCK_NS (20 * HW_MS)

static uint32_t blocker_of(const struct hw_locks *locks, const struct hw_lock_wait *wait)
{
	const struct hw_lock *lock = &locks->all.at[wait->lock];
	return lock->kind == HW_LOCK_JOIN ? wait->waker
	       : lock->is_idle		  ? HW_NONE
					  : lock->last_holder;
}

static void add_cycle(struct hw_locks *locks, const uint32_t *last_wait, uint32_t first)
{
	struct hw_deadlock deadlock = {0};
	uint64_t until = UINT64_MAX;
	uint32_t thread = first;
	do {
		const struct hw_lock_wait *wait = &locks->waits.at[last_wait[thread]];
		hw_vec_push(&deadlock.waits, last_wait[thread]);
		deadlock.since = HW_MAX(deadlock.since, wait->begin);
		until = HW_MIN(until, wait->end);
		thread = blocker_of(locks, wait);
	} while (thread != first);
	if (until > deadlock.since + SURELY_STUCK_NS)
		hw_vec_push(&locks->deadlocks, deadlock);
	else
		hw_vec_deinit(&deadlock.waits);
}

void hw_find_deadlocks(struct hw_locks *locks, size_t thread_count)
{
	HW_AUTO_FREE uint32_t *last_wait = hw_new_ids(thread_count);
	for (uint32_t id = 0; id < locks->waits.count; id++)
		if (locks->waits.at[id].never_ended)
			last_wait[locks->waits.at[id].thread] = id;
	HW_AUTO_FREE uint32_t *reached_from = hw_new_ids(thread_count);
	for (uint32_t start = 0; start < thread_count; start++) {
		uint32_t thread = start;
		while (thread != HW_NONE && last_wait[thread] != HW_NONE &&
		       reached_from[thread] == HW_NONE) {
			reached_from[thread] = start;
			thread = blocker_of(locks, &locks->waits.at[last_wait[thread]]);
		}
		if (thread != HW_NONE && reached_from[thread] == start)
			add_cycle(locks, last_wait, thread);
	}
}
