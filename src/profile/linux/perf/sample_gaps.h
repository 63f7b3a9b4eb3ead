/**
 * @file Accounts for the periods that left no sample. Without privilege the kernel drops a sample
 * that lands in kernel mode, and none is taken while the CPU is stolen. Both show as a gap of more
 * than a period of running time between two samples.
 */
#pragma once
#include "profile/linux/tracing.h"

/** Sets each trace's `dropped`, once the threads' totals are final. */
void hw_count_dropped(const struct hw_tracing *tracing);
/** Fills an empty `ret` with the samples, and stand-ins for the dropped and stolen ones. */
void hw_list_with_stand_ins(const struct hw_sampled_thread *thread, hw_sample_points *ret);
