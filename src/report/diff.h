/** @file Writes a comparison of two results for people. */
#pragma once
#include "analysis/diff/diff.h"
#include "report/report.h"

/** Adds to the comparison's warnings what makes the two runs hard to compare. */
void hw_warn_of_unlike_runs(struct hw_diff *diff);
/** `report` gives the columns and the limit. */
void hw_write_diff(const struct hw_diff *diff, const struct hw_report *report,
		   const struct hw_terminal *terminal);
/** The warnings of the comparison and of both runs. */
void hw_print_diff_warnings(const struct hw_diff *diff, const struct hw_terminal *terminal);
