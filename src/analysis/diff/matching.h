/** @file Finds the rows of two runs' tables that are the same thing, though the code has moved. */
#pragma once
#include "analysis/table/table.h"

enum hw_side { HW_OLD, HW_NEW, HW_SIDES };

static inline enum hw_side hw_other_side(enum hw_side side)
{
	return side == HW_OLD ? HW_NEW : HW_OLD;
}

struct hw_matching {
	const struct hw_table *tables[HW_SIDES];
	const char *programs[HW_SIDES]; ///< What each run's first process is called.
	/** By row: large enough that a run could not have missed it. */
	const bool *is_large[HW_SIDES];
	const bool *is_left_out[HW_SIDES]; ///< By row.
	hw_column_ids names; ///< The columns that must agree, besides module and file.
	/** The modules of either run that are the same binary in both, and the others. */
	hw_texts same_builds, rebuilds;
	const char *const *new_names; ///< By old row: what it is called now, or NULL. May be NULL.
};

/** One row of each table; or one of either; or namesakes that can only be compared as a whole. */
struct hw_match {
	hw_ids rows[HW_SIDES];
	bool is_renamed;
};

typedef HW_VEC(struct hw_match) hw_matches;

/** Every row that is not left out comes into exactly one match. */
void hw_match_rows(const struct hw_matching *matching, hw_matches *ret);
void hw_matches_deinit(hw_matches *matches);
bool hw_is_same_build(const struct hw_matching *matching, const char *module);
/** The name without what a rebuild can change: lines, addresses, hashes. The caller frees it. */
char *hw_stable_name(const char *name);
