/** @file Puts a comparison's verdicts into words: on the whole run, and that of the gate. */
#pragma once
#include "analysis/diff/diff.h"
#include "report/terminal.h"

/** For repeated runs: "Faster: the run time went from 1.00 s to 0.80 s…". The caller frees it. */
char *hw_describe_whole_change(const struct hw_diff *diff, const struct hw_filters *filters);
void hw_print_whole_change(const struct hw_diff *diff, const struct hw_filters *filters,
			   const struct hw_terminal *terminal);
/** Returns why the comparison fails --fail-above, or NULL. If it only just passes, it warns. */
HW_MUST_CHECK struct hw_error *hw_apply_gate(struct hw_diff *diff, const struct hw_filters *filters,
					     double percent);
