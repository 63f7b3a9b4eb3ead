/**
 * @file Accounts for the periods that left no sample. Without privilege the kernel drops a sample
 * that lands in kernel mode, and none is taken while the CPU is stolen. Both show as a gap of more
 * than a period of running time between two samples. Other samples are thinned: the recorder left
 * their stacks out, to keep up with a program of many threads.
 */
#pragma once
#include "profile/linux/tracing.h"

/** Gives each thinned sample the stack of the nearest whole one, if that is near enough. */
void hw_lend_stacks(struct hw_history *history);
/** Sets each trace's `dropped`, once the threads' totals are final. */
void hw_count_dropped(const struct hw_tracing *tracing);
/** Fills an empty `ret` with the samples, and stand-ins for the dropped, stolen and thinned. */
void hw_list_with_stand_ins(const struct hw_sampled_thread *thread, hw_sample_points *ret);
