/** @file Writes a comparison of two runs for people. */
#pragma once
#include "analysis/diff/diff.h"
#include "report/report.h"

/** Adds to the comparison's warnings what makes the two runs hard to compare. */
void hw_warn_of_unlike_runs(struct hw_diff *diff);
/** `report` gives the columns and the limit, and `paths` the two results' names. */
void hw_write_diff(const struct hw_diff *diff, const struct hw_report *report,
		   const char *const paths[HW_SIDES], const struct hw_terminal *terminal);
/** The warnings of the comparison and of both runs. */
void hw_print_diff_warnings(const struct hw_diff *diff, const struct hw_terminal *terminal);
/** "solve grew by 23%, from 1.00 s to 1.23 s". The caller frees it. */
char *hw_describe_growth(const struct hw_diff *diff, size_t row);
