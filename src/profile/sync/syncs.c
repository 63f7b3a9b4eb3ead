#include "profile/sync/syncs.h"

uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin)
{
	struct hw_locks *locks = syncs->locks;
	if (locks->all.at[lock].kind == HW_LOCK_FUTEX)
		locks->all.at[lock].kind = (uint8_t)hw_futex_kind(syncs->calls, node);
	hw_vec_push(&locks->waits, (struct hw_lock_wait){.begin = begin,
							 .end = begin,
							 .woken_at = begin,
							 .thread = thread,
							 .node = node,
							 .lock = lock,
							 .waker = HW_NONE,
							 .waker_node = HW_NONE,
							 .ahead = HW_NONE,
							 .sum = HW_NONE});
	hw_vec_push(&syncs->details, (struct hw_wait_detail){HW_NONE, HW_NONE, HW_NONE});
	return (uint32_t)locks->waits.count - 1;
}

uint64_t hw_ns_in_state(const hw_intervals *intervals, enum hw_state state, uint64_t begin,
			uint64_t end)
{
	uint64_t ns = 0;
	for (const struct hw_interval *at = hw_interval_at(intervals, begin);
	     begin < end && at <= hw_vec_last(intervals) && at->begin < end; at++)
		if (at->state == state && at->end > begin)
			ns += HW_MIN(at->end, end) - HW_MAX(at->begin, begin);
	return ns;
}
