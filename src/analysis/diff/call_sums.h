/** @file The trees of calls of two results, merged by the functions' names. */
#pragma once
#include "analysis/diff/diff.h"

/** A function under its callers. */
struct hw_call_sum {
	uint32_t parent;		      ///< It comes earlier; HW_NONE at a root.
	uint32_t name;			      ///< Among `names`, without what a rebuild can change.
	double wall[HW_SIDES], cpu[HW_SIDES]; ///< In seconds, with its callees', over all runs.
};

/** A zeroed one is empty. */
struct hw_call_sums {
	HW_VEC(struct hw_call_sum) calls;
	struct hw_interner names;
	struct hw_map by_parent_and_name;
};

void hw_call_sums_add_run(struct hw_call_sums *sums, enum hw_side side,
			  const struct hw_selection *selection);
/** Copies them to `ret`, which is empty, with renamed functions' old time under their new names. */
void hw_call_sums_rename(const struct hw_call_sums *sums, const struct hw_diff *diff,
			 struct hw_call_sums *ret);
/** The id that a function of that name has, or would have. */
uint32_t hw_call_sums_name(struct hw_call_sums *sums, const char *function);
void hw_call_sums_deinit(struct hw_call_sums *sums);
