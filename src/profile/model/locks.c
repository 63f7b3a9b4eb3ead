#include "profile/model/locks.h"

/** A little over the time for which the recorder stores a thread's releases as their last. */
#define RELEASE_RUN_NS 25000

void hw_locks_deinit(struct hw_locks *locks)
{
	hw_vec_each(lock, &locks->all)
		hw_vec_deinit(&lock->releases);
	hw_vec_each(deadlock, &locks->deadlocks)
		hw_vec_deinit(&deadlock->waits);
	hw_vec_deinit(&locks->all);
	hw_vec_deinit(&locks->families);
	hw_vec_deinit(&locks->waits);
	hw_vec_deinit(&locks->holds);
	hw_vec_deinit(&locks->deadlocks);
}

/** The first release by another thread from `index` on, going by `step`; or NULL. */
static const struct hw_release *by_another(const struct hw_lock *lock, size_t index, size_t step,
					   uint32_t thread)
{
	enum { MOST_STEPS = 64 };
	for (int i = 0; i < MOST_STEPS && index < lock->releases.count; i++, index += step)
		if (lock->releases.at[index].thread != thread)
			return &lock->releases.at[index];
	return NULL;
}

static struct hw_holder until(uint64_t time, const struct hw_release *release)
{
	return (struct hw_holder){time, release ? release->thread : HW_NONE,
				  release ? release->node : HW_NONE};
}

/** A lock with no object may stand for many, so only the chain of hand-overs says who had it. */
static struct hw_holder holder_in_queue(const struct hw_locks *locks,
					const struct hw_lock_wait *wait, uint64_t time)
{
	enum { LONGEST_QUEUE = 64 };
	const struct hw_lock_wait *turn = wait;
	for (int i = 0; turn->ahead != HW_NONE && locks->waits.at[turn->ahead].woken_at > time;
	     i++) {
		turn = &locks->waits.at[turn->ahead];
		if (i == LONGEST_QUEUE)
			return until(turn->woken_at, NULL);
	}
	return (struct hw_holder){turn == wait ? wait->end : turn->woken_at, turn->waker,
				  turn->waker_node};
}

struct hw_holder hw_holder_at(const struct hw_locks *locks, const struct hw_lock_wait *wait,
			      uint64_t time)
{
	const struct hw_lock *lock = &locks->all.at[wait->lock];
	if (lock->is_idle)
		return (struct hw_holder){wait->end, wait->waker, wait->waker_node};
	if (lock->object == HW_NONE)
		return holder_in_queue(locks, wait, time);
	size_t rank = hw_vec_rank(&lock->releases, time, time);
	const struct hw_release *next = by_another(lock, rank, 1, wait->thread),
				*last = by_another(lock, rank - 1, (size_t)-1, wait->thread);
	// A brief wait is over before its holder can notice, so a release near it stands in.
	if (wait->sum != HW_NONE)
		return until(wait->end, !last || (next && next->time - time < time - last->time)
						? next
						: last);
	if (next && next->time <= wait->end)
		return until(next->time, next);
	// Only a mutex stays marked as waited for. Another's next release to be seen may be
	// anyone's.
	if (next && hw_turned_back(wait) && lock->kind != HW_LOCK_MUTEX)
		return until(wait->end, NULL);
	if (wait->gave_up || wait->never_ended)
		return next ? until(wait->end, next)
			    : (struct hw_holder){wait->end, lock->last_holder,
						 lock->last_holder_node};
	// The time that a waiter takes to wake up is the last holder's doing too.
	if (last && last->time > wait->begin)
		return until(wait->end, last);
	return until(wait->end, next && next->time - wait->end < RELEASE_RUN_NS ? next : NULL);
}

static const hw_ids *runs_of(struct hw_holder_runs *runs, const struct hw_locks *locks, uint32_t id)
{
	const struct hw_lock *lock = &locks->all.at[id];
	hw_vec_extend(&runs->last_of_run, (size_t)id + 1, 0);
	hw_ids *last = &runs->last_of_run.at[id];
	if (last->count)
		return last;
	hw_vec_extend(last, lock->releases.count, 0);
	for (size_t i = last->count; i-- > 0;) {
		const struct hw_release *release = &lock->releases.at[i];
		bool goes_on = i + 1 < last->count && release[1].node == release->node;
		last->at[i] = goes_on ? last->at[i + 1] : (uint32_t)i;
	}
	return last;
}

struct hw_holder hw_holder_run_at(struct hw_holder_runs *runs, const struct hw_locks *locks,
				  const struct hw_lock_wait *wait, uint64_t time, uint64_t limit)
{
	const struct hw_lock *lock = &locks->all.at[wait->lock];
	struct hw_holder holder = hw_holder_at(locks, wait, time);
	limit = HW_MIN(limit, wait->end);
	if (holder.until >= limit || lock->object == HW_NONE)
		return holder;
	const struct hw_release *first =
		by_another(lock, hw_vec_rank(&lock->releases, time, time), 1, wait->thread);
	size_t last = HW_MIN(runs_of(runs, locks, wait->lock)->at[first - lock->releases.at],
			     hw_vec_rank(&lock->releases, time, limit) - 1);
	if (lock->releases.at[last].thread != wait->thread)
		holder.until = lock->releases.at[last].time;
	return holder;
}

void hw_holder_runs_deinit(struct hw_holder_runs *runs)
{
	hw_vec_each(last, &runs->last_of_run)
		hw_vec_deinit(last);
	hw_vec_deinit(&runs->last_of_run);
}
