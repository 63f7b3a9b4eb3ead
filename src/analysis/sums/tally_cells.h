/** @file Writes a row of a tally into a table. */
#pragma once
#include "analysis/sums/tally.h"

/** Adds a table row with the times and the group's names. The view then sets the rest. */
struct hw_row *hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row,
			     uint32_t parent, struct hw_table *table);
/** As hw_tally_emit, but `row` may be NULL, which gives zeros. */
struct hw_row *hw_tally_emit_or_zeros(const struct hw_tally *tally, const struct hw_tally_row *row,
				      uint32_t parent, struct hw_table *table);
