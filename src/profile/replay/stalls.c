#include "profile/replay/stalls.h"

/** Copying so many bytes takes a small part of that time. */
enum { LEAST_NS = 100000, MOST_BYTES = 65536 };

hw_stalls hw_find_stalls(const struct hw_profile *profile)
{
	hw_stalls stalls = {0};
	if (profile->result.switches.count || !profile->threads.count)
		return stalls;
	for (size_t thread = 0; thread < profile->threads.count; thread++)
		hw_vec_push(&stalls, (struct hw_thread_stalls){0});
	hw_vec_each(row, &profile->result.transfers) {
		bool writes = row->action == HW_TRANSFER_WRITE;
		if ((!writes && row->action != HW_TRANSFER_READ) || row->ns < LEAST_NS ||
		    !row->bytes || row->bytes > MOST_BYTES)
			continue;
		enum hw_stall_kind kind = writes ? HW_STALL_AFTER_GIVING : HW_STALL_BEFORE_TAKING;
		hw_vec_push(&stalls.at[row->thread].of[kind],
			    (struct hw_span){row->time, row->time + row->ns});
	}
	hw_vec_each(wait, &profile->waits)
		if (wait->waker != HW_NONE && wait->woken_at > wait->resumed)
			hw_vec_push(&stalls.at[wait->thread].of[HW_STALL_BEFORE_TAKING],
				    (struct hw_span){wait->begin, wait->woken_at});
	hw_vec_each(own, &stalls)
		for (size_t kind = 0; kind < HW_STALL_KIND_COUNT; kind++)
			hw_spans_unite(&own->of[kind]);
	return stalls;
}

void hw_stalls_deinit(hw_stalls *stalls)
{
	hw_vec_each(own, stalls)
		for (size_t kind = 0; kind < HW_STALL_KIND_COUNT; kind++)
			hw_vec_deinit(&own->of[kind]);
	hw_vec_deinit(stalls);
}
