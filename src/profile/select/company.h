/** @file What a slice's thread and the others were about meanwhile. */
#pragma once
#include "profile/model/profile.h"

/** How many threads worked during the slice. */
static inline uint32_t hw_slice_company(const struct hw_profile *profile,
					const struct hw_slice *slice)
{
	return slice->is_sum ? hw_circumstances_of(profile, slice)->working
			     : hw_working_count(&profile->working, hw_slice_time(slice));
}

/** Whether it is the thread's own work, as opposed to polling, waiting and waking. */
static inline bool hw_is_own_work(const struct hw_slice *slice)
{
	return slice->state == HW_RUNNING || (slice->state == HW_READY && !slice->in_system);
}

/** Of work that runs alone: whether more cores would not help, or its speed does not matter. */
bool hw_is_sideline(const struct hw_profile *profile, const struct hw_slice *slice);

enum { HW_DRAWN_BEHIND_LOCK = HW_HOLDING_UP };

/** Its state on a timeline: an hw_state, or HW_DRAWN_BEHIND_LOCK. */
unsigned hw_drawn_state(const struct hw_profile *profile, const struct hw_slice *slice);
