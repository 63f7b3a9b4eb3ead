/**
 * @file Finds the calls in which a thread cannot have worked. Without switch records, its CPU time
 * is spread over them too. Threads that take turns on one core would then seem to overlap.
 */
#pragma once
#include "profile/model/profile.h"

enum hw_stall_kind {
	HW_STALL_AFTER_GIVING,	///< A small write that took long: its reader took the core.
	HW_STALL_BEFORE_TAKING, ///< A small read that took long, or a wait until its wake-up.
	HW_STALL_KIND_COUNT,
};

struct hw_thread_stalls {
	hw_spans of[HW_STALL_KIND_COUNT];
};

typedef HW_VEC(struct hw_thread_stalls) hw_stalls;

/** By thread; or empty, if switch records say when each one ran. */
hw_stalls hw_find_stalls(const struct hw_profile *profile);
void hw_stalls_deinit(hw_stalls *stalls);
