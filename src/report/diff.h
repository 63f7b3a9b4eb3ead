/** @file Writes a comparison of two results for people. */
#pragma once
#include "analysis/diff/diff.h"
#include "report/report.h"

/** Adds to the comparison's warnings what makes the two runs hard to compare. */
void hw_warn_of_unlike_runs(struct hw_diff *diff);
/** "old.hw: ./app took 0.85 s; 0.94 s of CPU, 786 samples." The caller frees it. */
char *hw_describe_side(const struct hw_diff *diff, enum hw_side which,
		       const struct hw_terminal *terminal);
const char *hw_meaning_of_noise(const struct hw_diff *diff);
/** A sentence on what such runs cannot show, or NULL. */
const char *hw_diff_caveat(const struct hw_diff *diff);
/** `report` gives the columns and the limit. */
void hw_write_diff(const struct hw_diff *diff, const struct hw_report *report,
		   const struct hw_terminal *terminal);
/** The warnings of the comparison and of both runs. */
void hw_print_diff_warnings(const struct hw_diff *diff, const struct hw_terminal *terminal);
