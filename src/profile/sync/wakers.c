#include "profile/sync/wakers.h"

#include "base/clock.h"

/** A thread that is woken has left its sleep within this. */
#define SURELY_AWAKE_NS (1 * HW_MS)

static void wake_by_last_release(const struct hw_lock *lock, struct hw_lock_wait *wait)
{
	size_t rank = hw_vec_rank(&lock->releases, time, wait->end);
	const struct hw_release *last = rank ? &lock->releases.at[rank - 1] : NULL;
	if (last && last->time > wait->begin && last->thread != wait->thread)
		hw_wake(wait, last->thread, last->node, last->time);
}

/** A signal goes to the waiter that then returned first. `waits` are one lock's, by their begin. */
static void match_signals(struct hw_locks *locks, const struct hw_lock *lock,
			  const struct hw_keyed_id *waits, size_t count)
{
	HW_AUTO_FREE hw_ids open = {0};
	size_t next = 0;
	hw_vec_each(signal, &lock->releases) {
		for (; next < count && locks->waits.at[waits[next].id].begin <= signal->time;
		     next++)
			hw_vec_push(&open, waits[next].id);
		struct hw_lock_wait *first = NULL;
		size_t kept = 0;
		hw_vec_each(id, &open) {
			struct hw_lock_wait *wait = &locks->waits.at[*id];
			if (wait->end < signal->time || wait->waker != HW_NONE)
				continue;
			open.at[kept++] = *id;
			if (signal->wakes_all)
				hw_wake(wait, signal->thread, signal->node, signal->time);
			else if (!first || wait->end < first->end)
				first = wait;
		}
		open.count = kept;
		if (first)
			hw_wake(first, signal->thread, signal->node, signal->time);
	}
}

/** A thread that never waited may take what was posted, and then the waiter sleeps on. */
static void skip_stolen_posts(const struct hw_syncs *syncs, const struct hw_lock *lock,
			      struct hw_lock_wait *wait)
{
	const hw_intervals *intervals = &syncs->model->activities[wait->thread].intervals;
	const struct hw_interval *slept = hw_interval_at(intervals, wait->end);
	while (slept > intervals->at && slept->begin > wait->woken_at &&
	       (slept->state != HW_BLOCKED || slept->begin >= wait->end))
		slept--;
	uint64_t until = HW_MIN(slept->end, wait->end);
	if (slept->state != HW_BLOCKED || until < wait->woken_at + SURELY_AWAKE_NS)
		return;
	// When a sleep ended and queueing began is an estimate, so the post may seem a little late.
	size_t rank =
		hw_vec_rank(&lock->releases, time, HW_MIN(until + SURELY_AWAKE_NS, wait->end));
	const struct hw_release *last = rank ? &lock->releases.at[rank - 1] : NULL;
	if (last && last->time > wait->woken_at + SURELY_AWAKE_NS)
		hw_wake(wait, last->thread, last->node, last->time);
}

static void wake_by_signals(const struct hw_syncs *syncs, hw_keyed_ids *by_lock)
{
	struct hw_locks *locks = syncs->locks;
	hw_sort_by_key(by_lock);
	for (size_t first = 0, end = 0; first < by_lock->count; first = end) {
		end = hw_end_of_run(by_lock, first);
		const struct hw_lock *lock = &locks->all.at[by_lock->at[first].key];
		match_signals(locks, lock, &by_lock->at[first], end - first);
		for (size_t i = first; i < end; i++) {
			struct hw_lock_wait *wait = &locks->waits.at[by_lock->at[i].id];
			if (wait->waker == HW_NONE && !wait->never_ended)
				wake_by_last_release(lock, wait);
			else if (wait->waker != HW_NONE && hw_lock_traits(lock->kind)->is_posted)
				skip_stolen_posts(syncs, lock, wait);
		}
	}
}

/** A waiter that blocks again after its signal or timeout is waiting for its mutex. */
static void split_off_retaking(struct hw_syncs *syncs, uint32_t id)
{
	struct hw_locks *locks = syncs->locks;
	struct hw_lock_wait wait = locks->waits.at[id];
	uint32_t mutex = syncs->details.at[id].mutex;
	const hw_intervals *intervals = &syncs->model->activities[wait.thread].intervals;
	const struct hw_interval *again = NULL, *at = hw_interval_at(intervals, wait.begin);
	bool has_blocked = false;
	for (; at <= hw_vec_last(intervals) && at->begin < wait.end; at++) {
		if (at->state != HW_BLOCKED)
			continue;
		if (wait.waker != HW_NONE ? !again && at->begin >= wait.woken_at
					  : has_blocked && !wait.never_ended)
			again = at;
		has_blocked = true;
	}
	if (!again || again->begin < wait.begin)
		return;
	struct hw_lock_wait rest = {
		.begin = again->begin, .end = wait.end, .thread = wait.thread, .waker = HW_NONE};
	wake_by_last_release(&locks->all.at[mutex], &rest);
	if (rest.waker == HW_NONE && !wait.never_ended)
		return;
	uint32_t added = hw_add_lock_wait(syncs, wait.thread, mutex, wait.node, rest.begin);
	struct hw_lock_wait *retaking = &locks->waits.at[added], *first = &locks->waits.at[id];
	retaking->woken_at = retaking->end = wait.end;
	retaking->is_retaking = true;
	retaking->gave_up = retaking->never_ended = wait.never_ended;
	if (!wait.never_ended)
		hw_wake(retaking, rest.waker, rest.waker_node, rest.woken_at);
	first->end = rest.begin;
	first->woken_at = HW_MIN(first->woken_at, first->end);
	first->never_ended = false;
}

static void wake_by_join(const struct hw_syncs *syncs, struct hw_lock_wait *wait, uint32_t other)
{
	uint64_t exited_at = other == HW_NONE ? 0 : syncs->histories->of[other].exited_at;
	if (other == HW_NONE || hw_turned_back(wait))
		return;
	if (exited_at && exited_at <= wait->begin)
		wait->woken_at = wait->begin;
	else
		hw_wake(wait, other, syncs->threads->all.at[other].start_node,
			exited_at ? exited_at : wait->end);
}

static void wake_by_gathering(const struct hw_gathering *gathering, struct hw_lock_wait *wait)
{
	if (wait->never_ended || gathering->released > wait->end)
		return;
	wait->woken_at = HW_MAX(wait->begin, gathering->released);
	wait->waker_node = gathering->last_node;
	if (gathering->last_thread != wait->thread)
		hw_wake(wait, gathering->last_thread, gathering->last_node, gathering->released);
}

void hw_find_wakers(struct hw_syncs *syncs)
{
	struct hw_locks *locks = syncs->locks;
	HW_AUTO_FREE hw_keyed_ids signalled = {0};
	for (uint32_t id = 0; id < locks->waits.count; id++) {
		struct hw_lock_wait *wait = &locks->waits.at[id];
		const struct hw_wait_detail *detail = &syncs->details.at[id];
		struct hw_lock *lock = &locks->all.at[wait->lock];
		bool was_released =
			lock->releases.count && hw_vec_last(&lock->releases)->time > wait->begin;
		if (lock->object != HW_NONE && wait->gave_up && !was_released &&
		    lock->last_holder == HW_NONE)
			lock->last_holder = detail->owner;
		if (detail->gathering != HW_NONE)
			wake_by_gathering(&syncs->gatherings.at[detail->gathering], wait);
		else if (lock->object == HW_NONE)
			wake_by_join(syncs, wait, detail->owner);
		else if (wait->sum != HW_NONE ||
			 (wait->gave_up && !(wait->never_ended && detail->mutex != HW_NONE)))
			continue;
		else if (hw_lock_traits(lock->kind)->is_exclusion)
			wake_by_last_release(lock, wait);
		else
			hw_vec_push(&signalled, (struct hw_keyed_id){wait->lock, id});
	}
	wake_by_signals(syncs, &signalled);
	for (uint32_t id = 0, count = (uint32_t)locks->waits.count; id < count; id++)
		if (syncs->details.at[id].mutex != HW_NONE)
			split_off_retaking(syncs, id);
}
