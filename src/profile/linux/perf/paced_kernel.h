/**
 * @file Places the kernel time of a loop that keeps step with the tick, where the timer cannot.
 *
 * Perf events do not keep step, and show when each sample was dropped. They also keep the few that
 * come just as a system call returns. A paced loop makes the same calls at the same time after each
 * wake-up, so a dropped sample takes the stack of the kept one that is nearest to it in that time.
 */
#pragma once
#include "profile/linux/tick_step.h"

/** Fills an empty `ret` with the thread's bursts that are in step with the tick. */
void hw_list_paced_bursts(const struct hw_sampled_thread *thread, hw_bursts *ret);
/** Gives stacks to the [kernel] stand-ins in those bursts, where the kept samples bear that out. */
void hw_place_paced_kernel_time(const struct hw_sampled_thread *thread, const hw_bursts *paced,
				hw_sample_points *points);

static inline bool hw_is_in_kernel_row(const struct hw_sampled_thread *thread,
				       const struct hw_sample_point *point)
{
	return !point->is_stolen &&
	       thread->calls->nodes.at[point->node].function == HW_PSEUDO_KERNEL;
}
