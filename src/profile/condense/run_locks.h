/** @file Tells which locks of different segments are the same, and which share a row. */
#pragma once
#include "profile/condense/condenser.h"

struct hw_family_votes {
	uint32_t same_as; ///< A family that has some of the same locks, or its own id.
	uint32_t quiet;	  ///< The lock that stands for those that no thread waited for.
	double waited_ns, idle_ns;
	uint8_t kind;
};

/** Starts zeroed. */
struct hw_run_locks {
	struct hw_locks all; ///< Its first waits stand each for all of one lock's, and have its id.
	struct hw_map ids;   ///< Of the locks, by their identity.
	struct hw_interner family_keys, texts;
	HW_VEC(struct hw_family_votes) votes;
	HW_VEC(struct hw_lock_wait) stuck; ///< Those of the deadlocks.

	hw_ids family_ids, lock_ids; ///< Of the segment in hand.
};

void hw_run_locks_begin(struct hw_run_locks *locks, const struct hw_condenser *condenser);
/** The run's lock for one of the segment's. */
uint32_t hw_run_lock(struct hw_run_locks *locks, const struct hw_condenser *condenser,
		     uint32_t lock);
/** Adds the segment's locks that nothing has asked for. */
void hw_run_locks_end(struct hw_run_locks *locks, const struct hw_condenser *condenser);
/** Moves them into the run. */
void hw_run_locks_finish(struct hw_run_locks *locks, const struct hw_condenser *condenser);
