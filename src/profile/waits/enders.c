#include "profile/waits/enders.h"

#include "profile/waits/conduits.h"
#include "result/dropped.h"

/** A call that moves much may be woken several times. Any other is woken once, or else in vain. */
static struct hw_span part_of_call(const hw_wait_list *waits, const struct hw_wait *wait,
				   const struct hw_catch_row *call)
{
	bool is_whole = call->outcome != HW_OUTCOME_ALL_INPUT && call->outcome != HW_OUTCOME_ROOM;
	bool is_first = is_whole || !wait->is_continued;
	bool is_last = is_whole || wait == hw_vec_last(waits) || !wait[1].is_continued;
	return (struct hw_span){is_first ? call->time : wait[-1].resumed,
				is_last ? call->time + call->ns : wait[1].begin};
}

static void follow_call(const struct hw_conduits *conduits, const hw_wait_list *waits,
			struct hw_wait *wait, const struct hw_catch_row *call,
			struct hw_map *signalled)
{
	struct hw_span during = part_of_call(waits, wait, call);
	const struct hw_transfer_row *waking =
		hw_find_waking_call(conduits, call, during, wait->end);
	// The timer only estimates where a call's waits part, so one of them may hold no transfer.
	if (!waking && during.end < call->time + call->ns) {
		during.end = call->time + call->ns;
		waking = hw_find_waking_call(conduits, call, during, during.end);
		if (waking && waking->time > wait->end) {
			wait->ender = HW_ENDER_THREAD;
			wait->waker = waking->thread;
			wait->woken_at = wait->end;
			return;
		}
	}
	if (waking) {
		wait->ender = HW_ENDER_THREAD;
		wait->waker = waking->thread;
		if (waking->action == HW_TRANSFER_SIGNAL && waking->stack != HW_NONE)
			*hw_map_at(signalled, (uint64_t)(wait - waits->at)) = waking->stack;
		// A long write or read that was under way has let this one go in between.
		wait->woken_at = waking->time > during.begin
					 ? waking->time
					 : HW_MIN(waking->time + waking->ns, wait->end);
		return;
	}
	bool has_other_end = call->outcome != HW_OUTCOME_UNKNOWN && call->endpoint;
	if (has_other_end && !hw_has_recorded_peer(conduits, call) &&
	    !hw_has_dropped(conduits->result, HW_DROPPED_LOCKS) &&
	    !hw_result_number(conduits->result, HW_FACT_LOST_NOTES))
		wait->ender = HW_ENDER_UNRECORDED;
}

void hw_find_enders(const struct hw_result *result, const struct hw_locks *locks,
		    hw_wait_list *waits, struct hw_map *signalled)
{
	hw_cleanup(hw_conduits_deinit) struct hw_conduits conduits;
	hw_conduits_init(&conduits, result);
	hw_vec_each(wait, waits) {
		const struct hw_catch_row *row =
			wait->caught == HW_NONE ? NULL : &result->catches.at[wait->caught];
		bool gave_up = wait->lock_wait != HW_NONE &&
			       hw_turned_back(&locks->waits.at[wait->lock_wait]);
		if (wait->timed_out || gave_up || (row && !row->ns && row->kind == HW_WAIT_SLEEP))
			wait->ender = HW_ENDER_TIMER;
		else if (row && row->outcome == HW_OUTCOME_UNKNOWN &&
			 hw_wait_traits(row->kind)->awaits_device)
			wait->ender = HW_ENDER_DEVICE;
		else if (row && row->ns)
			follow_call(&conduits, waits, wait, row, signalled);
	}
}
