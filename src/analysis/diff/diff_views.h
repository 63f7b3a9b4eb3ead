/** @file The views that can be compared, and by which columns. */
#pragma once
#include "analysis/diff/noise.h"
#include "analysis/table/view.h"

/** A column that can be compared. */
struct hw_metric {
	enum hw_column_id column;
	enum hw_noise_kind noise;
	bool has_callees;
};

static inline bool hw_metric_is_cpu(const struct hw_metric *metric)
{
	return metric->column == HW_COLUMN_CPU || metric->column == HW_COLUMN_CPU_SELF;
}

struct hw_diff_view {
	struct hw_view view; ///< Of the comparison, and with no `fill`.
	const struct hw_view *source;
	const enum hw_column_id *names;	 ///< What identifies a row, besides its module and file.
	const struct hw_metric *metrics; ///< The default first, until HW_END_OF_COLUMNS.
};

extern const struct hw_diff_view hw_functions_diff;
/** Each is the `view` of an hw_diff_view. Ends with NULL. */
extern const struct hw_view *const hw_diff_views[];

static inline const struct hw_diff_view *hw_diff_view_of(const struct hw_view *view)
{
	return (const struct hw_diff_view *)view;
}

/** What is to be compared. */
struct hw_diff_terms {
	const struct hw_diff_view *view;
	const struct hw_metric *metric;
	unsigned group_by;
};

/** Adds the columns that identify a row, besides its module and file. */
void hw_add_naming_columns(const struct hw_diff_terms *terms, hw_column_ids *ret);
