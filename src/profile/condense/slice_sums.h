/** @file Sums the slices that no view could tell apart, were it not for their time. */
#pragma once
#include "profile/condense/run_locks.h"
#include "profile/condense/run_regions.h"

struct hw_slice_sums {
	struct hw_interner
		manners; ///< All that slices have but their node, their weights and their time.
	struct hw_interner wait_keys, catch_keys, circumstance_keys;
	HW_VEC(struct hw_slice) models; ///< By manner.
	struct hw_map places;		///< By manner and node.
	HW_VEC(uint64_t) place_keys;
	hw_wait_list waits;
	__typeof__(((struct hw_result *)0)->catches) catches; ///< They will follow the outline's.
	struct hw_binned_sums sums;
};

void hw_slice_sums_init(struct hw_slice_sums *sums, const struct hw_condenser *condenser);
void hw_slice_sums_add(struct hw_slice_sums *sums, const struct hw_condenser *condenser,
		       struct hw_run_locks *locks, const struct hw_run_regions *regions);
/** Moves them into the run. */
void hw_slice_sums_finish(struct hw_slice_sums *sums, const struct hw_condenser *condenser);
