/** @file Samples whose stacks the recorder left out, to keep up with a program of many threads. */
#pragma once
#include "profile/threads/sample_points.h"

/** Gives each of them the stack of the thread's nearest whole sample, if one is near enough. */
void hw_lend_stacks(struct hw_history *history);
/** Makes their points stand-ins, which are [unrecorded] if they were lent no stack. */
void hw_demote_thinned(const struct hw_sampled_thread *thread, hw_sample_points *points);
