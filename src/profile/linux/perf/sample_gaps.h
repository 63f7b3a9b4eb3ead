/**
 * @file A thread's timer ticks: its samples, and the ticks that left none. Without privilege the
 * kernel drops a tick that lands in kernel mode, and none fires while the CPU is stolen. Both show
 * as a gap of more than a period between two samples.
 */
#pragma once
#include "profile/threads/thread_history.h"

struct hw_sample_point {
	uint64_t time;
	uint64_t run_ns; ///< The thread's running time before it.
	double weight;	 ///< In periods.
	uint32_t node;
	uint32_t sample;  ///< Of the thread's, or HW_NONE.
	uint32_t lender;  ///< The sample whose stack it has: its own, a neighbour, or HW_NONE.
	uint16_t working; ///< How many threads were, once that has been looked up.
	bool in_kernel, is_stolen;
};

typedef HW_VEC(struct hw_sample_point) hw_sample_points;

/** Makes every node that a tick with no sample can have, so that listing ticks changes nothing. */
void hw_make_pseudo_nodes(struct hw_profile *profile);
/** One of those: [kernel], [unsampled] or [unrecorded], under the thread's start function. */
uint32_t hw_known_pseudo_node(const struct hw_profile *profile, uint32_t thread,
			      enum hw_pseudo pseudo);
/** How many of the thread's ticks seem to have been dropped. Chance can make it negative. */
double hw_count_dropped(const struct hw_profile *profile, const struct hw_history *history);
/** Fills an empty `ret` with the ticks in order, `dropped` periods of them unsampled. */
void hw_list_points(const struct hw_profile *profile, uint32_t thread,
		    const struct hw_history *history, double dropped, hw_sample_points *ret);
