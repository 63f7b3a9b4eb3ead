#include "profile/weigh/preempted_calls.h"

#include "base/clock.h"

/** A release is stamped before its system call, which is over within this time. */
#define WAKING_NS (25 * HW_US)

/** Of the preemptions that begin in `span`, those that end by `limit`. */
static void add_call(const struct hw_sync_model *syncs, uint32_t thread, uint32_t node,
		     struct hw_span span, uint64_t limit, struct hw_preempted_calls *ret)
{
	if (node == HW_NONE || thread == HW_NONE)
		return;
	const hw_intervals *intervals = &syncs->activities[thread].intervals;
	for (size_t i = (size_t)(hw_interval_at(intervals, span.begin) - intervals->at) + 1;
	     i < intervals->count && intervals->at[i].begin < span.end; i++) {
		const struct hw_interval *interval = &intervals->at[i];
		if (interval->state == HW_READY && interval[-1].state == HW_RUNNING &&
		    !interval->polls && interval->end <= limit) {
			*hw_map_at(&ret->of_interval, hw_pair(thread, (uint32_t)i)) =
				(uint32_t)ret->all.count;
			hw_vec_push(&ret->all, (struct hw_keyed_id){span.begin, node});
		}
	}
}

void hw_find_preempted_calls(const struct hw_sync_model *syncs, struct hw_preempted_calls *ret)
{
	hw_vec_each(lock, &syncs->locks.all)
		hw_vec_each(release, &lock->releases)
			add_call(syncs, release->thread, release->node,
				 (struct hw_span){release->time, release->time + WAKING_NS},
				 UINT64_MAX, ret);
	// The last to reach a barrier wakes the rest from inside its own wait.
	hw_vec_each(wait, &syncs->locks.waits)
		if (wait->sum == HW_NONE && !wait->spins && !wait->never_ended)
			add_call(syncs, wait->thread, wait->node,
				 (struct hw_span){wait->begin, wait->end}, wait->end, ret);
}
