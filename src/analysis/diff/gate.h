/** @file Decides whether a comparison passes --fail-above. */
#pragma once
#include "analysis/diff/diff.h"

/** The first reason that applies, in this order. */
enum hw_gate_outcome {
	HW_GATE_CUT,
	HW_GATE_CRASHED,
	HW_GATE_ENDED_UNLIKE, ///< As the first old run did not.
	HW_GATE_WHOLE_GREW,
	HW_GATE_ROWS_GREW,
	HW_GATE_UNDECIDED, ///< It passes, but the whole run's interval reaches over the limit.
	HW_GATE_PASSED,
};

struct hw_gate {
	enum hw_gate_outcome outcome;
	const struct hw_run_ending *ending; ///< The run at fault, for the first three.
	size_t row_count, largest_row;	    ///< Of the rows that grew too much.
};

/** Call it before the table is sorted anew. */
struct hw_gate hw_judge_gate(const struct hw_diff *diff, double percent);
/** Whether the row is significant, and grew by more than that. A new row grew without bound. */
bool hw_diff_exceeds(const struct hw_diff *diff, size_t row, double percent);
/** The signal by which the command crashed, also if a shell reports it; or 0. */
int hw_crash_signal(const struct hw_run_ending *ending);
