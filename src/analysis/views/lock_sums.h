/** @file Sums the selected lock waits, for the locks view and the summary. */
#pragma once
#include "analysis/table/view.h"
#include "profile/select/selected_locks.h"

/** What a row's waits have in common. Each is HW_NONE unless the rows are split by it. */
struct hw_lock_key {
	uint32_t family, lock;
	uint32_t thread_key, task_key;
	uint32_t waiter, module, holder; ///< Two functions, and the waiter's module.
};

struct hw_lock_row {
	struct hw_lock_key key;
	uint32_t thread, task; ///< One that counts for it, or HW_NONE.
	uint64_t wait_count, acquired;
	double waited_ns, longest_ns, critical_ns, held_ns, longest_hold_ns;
	double squares;		///< The sum of the waits' squared lengths, in ns.
	double real_ns;		///< During which any thread waited.
	uint64_t covered_until; ///< How far `real_ns` has been counted.
	bool is_estimated;
	/** The program's own nodes with the most waiting to their name, or HW_NONE. */
	struct hw_heaviest {
		uint32_t node;
		double ns; ///< Of its function.
	} waiter, holder;
	uint32_t waited_at; ///< The whole stack of one of `waiter`'s waits, if there is one.
};

typedef HW_VEC(struct hw_lock_row) hw_lock_rows;

/** The node that a wait or a release there is put down to. HW_NONE stays so. */
uint32_t hw_lock_user(const struct hw_selection *selection, uint32_t node);
/** Adds the rows to `ret`, in no order. */
void hw_sum_locks(const struct hw_query *query, hw_lock_rows *ret);

static inline const struct hw_lock *hw_lock_of_row(const struct hw_profile *profile,
						   const struct hw_lock_row *row)
{
	const struct hw_locks *locks = &profile->locks;
	return &locks->all.at[row->key.lock != HW_NONE ? row->key.lock
						       : locks->families.at[row->key.family].first];
}
