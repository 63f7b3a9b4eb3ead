/** @file Statistics of the instances of a task or a region. */
#pragma once
#include "analysis/table/view.h"

/** Starts zeroed. */
struct hw_durations {
	HW_VEC(uint32_t) brief_ns; ///< Those that fit, which are all but a few.
	HW_VEC(uint64_t) long_ns;
	struct hw_map lanes;
	uint32_t last_thread; ///< Plus one.
};

static inline size_t hw_durations_count(const struct hw_durations *durations)
{
	return durations->brief_ns.count + durations->long_ns.count;
}

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns);
/** Sets the last row's count, threads and statistics, from total to p99. It reorders them. */
void hw_durations_emit(struct hw_durations *durations, struct hw_table *table);
void hw_durations_deinit(struct hw_durations *durations);
