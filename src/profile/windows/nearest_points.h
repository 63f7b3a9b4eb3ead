/**
 * @file The recorder may be late, so a sample is worth the running time that is nearest to it.
 *
 * A *break* is where a thread waits or wakes another, and a *run* is the time between two. Code
 * changes at a break between two long runs, if anywhere, so no sample reaches across one. Among
 * brief runs that rule would favour the longer ones.
 */
#pragma once
#include "profile/threads/sample_points.h"

/** Fills the `breaks` of each history. `blocked` is by thread. */
void hw_list_breaks(const struct hw_input *input, const hw_spans *blocked,
		    struct hw_histories *histories);
void hw_list_nearest_points(const struct hw_sampled_thread *thread, hw_sample_points *points);
