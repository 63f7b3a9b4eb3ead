/** @file The rows of the what-if view, for those who make several tables from one predictor. */
#pragma once
#include "analysis/what_if/prediction.h"

enum hw_what_if_form {
	HW_EACH_ALONE, ///< A row for each edit, the shortest run first.
	HW_ALL_TOGETHER,
	HW_CURVE, ///< The first edit at several speeds, if it has one; or else on several cores.
};

size_t hw_what_if_row_count(const hw_edits *edits, enum hw_what_if_form form);
/** Fills an empty table that has the view's columns. */
void hw_add_what_if_rows(struct hw_predictor *predictor, const hw_edits *edits,
			 enum hw_what_if_form form, struct hw_table *table);
