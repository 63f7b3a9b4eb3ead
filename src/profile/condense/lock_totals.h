/** @file Sums the selected lock waits of each segment, by thread, place and holder. */
#pragma once
#include "profile/condense/run_locks.h"

/** The selected part of a wait from the begin of a segment on, and of its first run of one holder.
 */
struct hw_wait_tail {
	uint64_t wait_begin;
	double ns, held_ns;
	uint32_t holder_node;
};

struct hw_lock_totals {
	struct hw_interner keys;
	HW_VEC(struct hw_lock_total) models; ///< By key, with no time.
	struct hw_binned_sums sums;
	struct hw_wait_tail *tails; ///< By thread.
};

void hw_lock_totals_init(struct hw_lock_totals *totals, const struct hw_condenser *condenser);
void hw_lock_totals_add(struct hw_lock_totals *totals, const struct hw_condenser *condenser,
			struct hw_run_locks *locks);
/** Moves them into the run. */
void hw_lock_totals_finish(struct hw_lock_totals *totals, const struct hw_condenser *condenser);
