/** @file Fits annotated source to the terminal, where a plain grid would leave too little of it. */
#pragma once
#include "report/grid.h"

/** The columns of a listing's grid. */
enum hw_listing_column {
	HW_LISTING_NUMBER,
	HW_LISTING_SELF,
	HW_LISTING_TOTAL,
	HW_LISTING_CPU,
	HW_LISTING_BAR,
	HW_LISTING_TEXT,
	HW_LISTING_FROM,
	HW_LISTING_WHY,
	HW_LISTING_COLUMNS
};

/**
 * Source and note share the room that the times leave. If they do not fit, a row that `matters`
 * takes a second line for its note, and any other is cut.
 */
void hw_print_annotated_source(const struct hw_grid *grid, const bool *matters);
