/** @file Measures for how much of the clock each of a tally's rows was on any thread's stack. */
#pragma once
#include "analysis/sums/tally.h"

/** Leads from a slice to the rows that it counts for. */
struct hw_row_index {
	uint32_t *bucket_of_slice;
	hw_ids rows;		 ///< Each bucket's rows, one bucket's after another's.
	struct hw_span *rows_of; ///< By bucket: its part of `rows`.
};

/** Sets each row's `elapsed_ns`, and leaves the index fit only to be freed. */
void hw_measure_elapsed(struct hw_tally *tally, struct hw_row_index *index);
