/** @file Samples whose stacks the recorder left out, to keep up with a program of many threads. */
#pragma once
#include "profile/linux/perf/sample_gaps.h"

/** Gives each of them the stack of the thread's nearest whole sample, if one is near enough. */
void hw_lend_stacks(struct hw_history *history);
/** Their ticks are no samples, and are [unrecorded] if they were lent no stack. */
void hw_demote_thinned(const struct hw_profile *profile, uint32_t thread,
		       const struct hw_history *history, hw_sample_points *points);
