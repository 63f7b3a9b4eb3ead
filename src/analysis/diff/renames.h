/** @file Finds the functions that a rebuild has only given another name, by where they are. */
#pragma once
#include "analysis/diff/matching.h"
#include "profile/select/selection.h"

/** By row of a table of functions: the name of what mostly calls it, or "". The caller frees it. */
const char **hw_find_callers(const struct hw_selection *selection, const struct hw_table *table);

struct hw_rename_clues {
	const char *const *callers; ///< By row.
	const bool *is_weighty;	    ///< By row: large enough to be worth pairing.
};

/**
 * Looks among the functions that `matches` has on one side only. Returns, by old row, the new name
 * or NULL; or NULL if there is none at all. The caller frees it.
 */
const char **hw_find_renames(const struct hw_matching *matching, const hw_matches *matches,
			     const struct hw_rename_clues clues[HW_SIDES]);
