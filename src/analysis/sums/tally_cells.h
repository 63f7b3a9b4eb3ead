/** @file Writes a row of a tally into a table. */
#pragma once
#include "analysis/sums/tally.h"

/** Adds a row with the times and the group's names; for NULL, zeros. The view sets the rest. */
void hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row, uint32_t parent,
		   struct hw_table *table);
