/**
 * @file Parts the time in which threads were not blocked into running and queueing for a CPU.
 *
 * Windows adds to a thread's CPU time only at its clock's ticks, and charges a whole tick to
 * whichever thread runs then. That says how long a thread with long runs was kept from a CPU, but
 * nothing of one with brief runs. Such a thread queues only while there are more threads than CPUs.
 */
#pragma once
#include "profile/threads/thread_rows.h"

/** Gives each thread its intervals. `blocked` has each one's spans. */
void hw_lay_out_states(const struct hw_input *input, const hw_spans *blocked,
		       struct hw_histories *histories);
