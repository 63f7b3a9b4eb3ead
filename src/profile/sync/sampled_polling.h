/**
 * @file Estimates from a thread's samples when it polled. Each speaks for the running time that is
 * nearest to it, so the total is unbiased, and each end is good to half a period.
 */
#pragma once
#include "profile/sync/syncs.h"

struct hw_poll {
	uint64_t begin, end;
	uint32_t node;
	bool is_lone_yield; ///< It gave its CPU away between pieces of work, and did not poll.
};

/** In time order, with no overlap. */
typedef HW_VEC(struct hw_poll) hw_polls;

/** Whether the thread was running, and not known to be waiting. */
static inline bool hw_seems_to_work(const struct hw_interval *interval)
{
	return interval->state == HW_RUNNING && !interval->polls;
}

/** Fills `ret`, which is empty. A poll may span intervals of any kind. */
void hw_find_sampled_polls(const struct hw_syncs *syncs, uint32_t thread, hw_polls *ret);
