/** @file Compares one view of two runs. docs/comparing.md gives the rules. */
#pragma once
#include "analysis/diff/matching.h"
#include "analysis/diff/noise.h"
#include "analysis/table/view.h"

/** A column that can be compared. */
struct hw_metric {
	enum hw_column_id column;
	enum hw_noise_kind noise;
	bool has_callees;
};

struct hw_diff_view {
	struct hw_view view; ///< Of the comparison, and with no `fill`.
	const struct hw_view *source;
	const enum hw_column_id *names;	 ///< What identifies a row, besides its module and file.
	const struct hw_metric *metrics; ///< The default first, until HW_END_OF_COLUMNS.
};

/** Each is the `view` of an hw_diff_view. Ends with NULL. */
extern const struct hw_view *const hw_diff_views[];

static inline const struct hw_diff_view *hw_diff_view_of(const struct hw_view *view)
{
	return (const struct hw_diff_view *)view;
}

struct hw_build {
	const char *module, *identity;
};

struct hw_diff {
	const struct hw_diff_view *view;
	const struct hw_metric *metric;
	unsigned group_by;
	double least; ///< The smallest change that counts, in seconds; NAN for the usual.
	/** The rest starts zeroed, and hw_diff_add_run fills it. */
	struct hw_diff_run {
		struct hw_table table; ///< The source's.
		double period, length; ///< Seconds between samples, and of what was selected.
		const char *program;
		HW_VEC(struct hw_build) builds;
		const struct hw_profile *profile;
	} runs[HW_SIDES];
	/** Significant rows first, and the largest change first. It borrows from the runs. */
	struct hw_table table;
};

/** Borrows the query's selection. */
void hw_diff_add_run(struct hw_diff *diff, enum hw_side side, const struct hw_query *query);
/** Fills `table`, and settles `least`. */
void hw_diff_compare(struct hw_diff *diff);
/** Whether the row is significant, and grew by more than that. A new row grew without bound. */
bool hw_diff_exceeds(const struct hw_diff *diff, size_t row, double percent);
void hw_diff_deinit(struct hw_diff *diff);
