/** @file Reads a run that is too long to hold, a segment at a time (docs/long-runs.md). */
#pragma once
#include "naming/naming.h"
#include "profile/select/selection.h"

/** What a report needs of a run. The less, the longer the run that fits in memory. */
enum hw_detail {
	HW_WHOLE_TIMELINE,
	HW_SELECTED_TIMELINE, ///< Each event of the time that --time selects.
	HW_TOTALS_OVER_TIME,  ///< Sums by bins of time will do.
	HW_TOTALS,
};

#define HW_USUAL_MEMORY UINT64_C(1000000000)

struct hw_reading_plan {
	enum hw_read_extent extent;
	const struct hw_naming_options *naming;
	enum hw_detail detail;
	const struct hw_filters *filters; ///< The only ones that the profile will serve.
	uint64_t memory;		  ///< In bytes.
};

/** Fills `whole` if all of the result fits, or must be read at once. Otherwise sets `*ret`. */
HW_MUST_CHECK struct hw_error *hw_read_within_memory(const char *path,
						     const struct hw_reading_plan *plan,
						     struct hw_result *whole,
						     struct hw_profile **ret);
