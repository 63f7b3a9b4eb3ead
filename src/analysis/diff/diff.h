/** @file Compares one view of two results. docs/comparing.md gives the rules. */
#pragma once
#include "analysis/diff/scatter.h"
#include "analysis/diff/sides.h"

/** The verdict on all that was selected. */
struct hw_whole {
	hw_figures figures[HW_SIDES];
	struct hw_change change; ///< With one run of each, it has a margin but no interval.
	bool is_significant;
};

struct hw_diff {
	struct hw_diff_terms terms;
	double least; ///< The smallest change that counts, in seconds; NAN for the usual.
	/** The rest starts zeroed. Each side needs at least one run. */
	struct hw_diff_side sides[HW_SIDES];
	bool is_repeated; ///< A side has several runs, so their scatter is the noise.
	bool in_turn;	  ///< They were made in pairs, of an old run and a new one.
	struct hw_whole whole;
	/** Significant rows first, and the largest change first. It borrows from the sides. */
	struct hw_table table;
};

/** Fills all that follows `sides`, and settles `least`. */
void hw_diff_compare(struct hw_diff *diff);
void hw_diff_deinit(struct hw_diff *diff);
