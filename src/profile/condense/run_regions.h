/** @file Gathers the instances of regions that segments find, and says which a slice is in. */
#pragma once
#include "profile/condense/condenser.h"

/** Starts zeroed. */
struct hw_run_regions {
	struct hw_annotations found; ///< Those that need no markup. They will follow the outline's.
	struct hw_interner keys;
	/** The instances that began before the last segment's core, by their region and a thread.
	 */
	struct hw_map open;

	// Of the segment in hand.
	hw_ids region_ids;
	/** By thread, and last for the frames: from each time, one of the `region_lists`. */
	HW_VEC(hw_keyed_ids) lists;
};

void hw_run_regions_add(struct hw_run_regions *regions, const struct hw_condenser *condenser);
/** Sets the three members that are about regions. */
void hw_place_in_regions(const struct hw_run_regions *regions, const struct hw_condenser *condenser,
			 const struct hw_slice *slice, struct hw_circumstances *ret);
/** Moves them into the run. */
void hw_run_regions_finish(struct hw_run_regions *regions, const struct hw_condenser *condenser);
