/** @file What `diff` and `compare` share: their options, and all that follows from two results. */
#pragma once
#include "analysis/diff/call_sums.h"
#include "cli/common/request.h"

enum { HW_EXIT_GATE = 3 };

/** Starts zeroed. */
struct hw_comparison {
	struct hw_request request;
	hw_texts results; ///< As named by the user.
	struct hw_diff diff;
	struct hw_call_sums calls; ///< Only for a page of functions.
	char *filters;	   ///< As typed. The arguments' own come to name each result that is read.
	double fail_above; ///< In percent; NAN for never.
	struct {
		const char *metric, *fail_above, *min_change;
	} typed;
};

extern const struct hw_option hw_comparison_options[];

/** Once the options are read and the view is set. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_comparison_complete(struct hw_comparison *comparison);
/** Reads one run, and applies the filters. Deinit `ret` after an error too. */
HW_MUST_CHECK struct hw_error *hw_comparison_read(struct hw_comparison *comparison,
						  const char *path, struct hw_command_input *ret);
/** Reads both results, prints the comparison, and returns the exit status. */
int hw_comparison_run(struct hw_comparison *comparison, const char *const paths[HW_SIDES]);
void hw_comparison_deinit(struct hw_comparison *comparison);
