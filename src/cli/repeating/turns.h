/** @file Records two commands in turn, until their difference is clear or a limit is reached. */
#pragma once
#include "cli/common/comparison.h"
#include "cli/repeating/repeater.h"

/** Starts zeroed but for the first three members, and the repeaters' options. */
struct hw_turns {
	struct hw_comparison *comparison; ///< Says what is measured, and against which limit.
	uint64_t most_pairs, most_ns;
	struct hw_repeater repeaters[HW_SIDES];
	hw_figures figures[HW_SIDES]; ///< Of the runs that are kept.
	enum {
		HW_TURNS_CLEAR,
		HW_TURNS_OUT_OF_RUNS,
		HW_TURNS_OUT_OF_TIME,
		HW_TURNS_SIGNALLED
	} stop;
	struct hw_recorder_end end; ///< Of the last run.
	bool has_failed_run;	    ///< The error is that a command started, and failed.
};

/** Leaves whole pairs in the repeaters' folders, and after an error any run that failed too. */
HW_MUST_CHECK struct hw_error *hw_take_turns(struct hw_turns *turns);
void hw_turns_deinit(struct hw_turns *turns);
