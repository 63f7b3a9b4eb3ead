#include "profile/weigh/wait_slices.h"

void hw_add_wait_slices(const struct hw_sync_model *syncs, uint32_t thread, const hw_spans *active,
			struct hw_slices *slices)
{
	const struct hw_activity *activity = &syncs->activities[thread];
	for (uint32_t id = activity->first_wait; id < activity->first_wait + activity->wait_count;
	     id++) {
		const struct hw_wait *wait = &syncs->waits.at[id];
		struct hw_slice slice = {.thread = thread,
					 .node = wait->node,
					 .wait = wait->polls ? HW_NONE : id,
					 .lock_wait = wait->lock_wait,
					 .state = HW_BLOCKED,
					 .in_system = true,
					 .is_first = !wait->polls};
		if (wait->polls)
			slice.state = hw_interval_at(&activity->intervals, wait->begin)->state ==
						      HW_RUNNING
					      ? HW_SPINNING
					      : HW_READY;
		// Even a wait that was all queueing counts as one.
		hw_each_overlap(piece, active, wait->begin, HW_MAX(wait->end, wait->begin + 1)) {
			slice.begin = piece.begin;
			slice.end = HW_MIN(piece.end, wait->end);
			slice.thread_ns = (double)(slice.end - slice.begin);
			hw_slices_add(slices, &slice);
			slice.is_first = false;
		}
	}
}
