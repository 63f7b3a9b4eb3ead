/** @file Statistics of the instances of a task or a region. */
#pragma once
#include "analysis/view.h"

/** Starts zeroed. */
struct hw_durations {
	HW_VEC(uint64_t) ns;
	struct hw_map lanes;
	uint32_t last_thread; ///< Plus one.
};

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns);
/** Sets the last row's count, threads and statistics, from total to p99. It reorders `ns`. */
void hw_durations_emit(struct hw_durations *durations, struct hw_table *table);
void hw_durations_deinit(struct hw_durations *durations);
