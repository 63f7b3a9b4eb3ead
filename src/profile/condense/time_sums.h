/** @file Sums what goes by the clock: threads at work, serial time, states and the critical path.
 */
#pragma once
#include "profile/condense/condenser.h"

struct hw_time_sums {
	HW_VEC(uint64_t) working_ns; ///< By the number of threads.
	struct hw_binned_sums working, states, path;
};

void hw_time_sums_init(struct hw_time_sums *sums, const struct hw_condenser *condenser);
void hw_time_sums_add(struct hw_time_sums *sums, const struct hw_condenser *condenser);
/** Moves them into the run. */
void hw_time_sums_finish(struct hw_time_sums *sums, const struct hw_condenser *condenser);
