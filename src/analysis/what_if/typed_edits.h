/** @file Turns the options of `report what-if` into edits. */
#pragma once
#include "analysis/what_if/edits.h"

/** Starts zeroed. */
struct hw_typed_edits {
	hw_texts faster, faster_self, locks, waits, regions;
	const char *cores;
	bool curve;
};

struct hw_what_if {
	hw_edits edits; ///< With a curve of a function, its edit is the first.
	bool draws_curve;
	struct hw_arena arena;
};

/** One of the options that was given, or NULL. */
const char *hw_any_typed_edit(const struct hw_typed_edits *typed);
/** Checks all that needs no result. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_check_typed_edits(const struct hw_typed_edits *typed);
/** Looks the names up, once checked. `what_if` starts zeroed. Deinit after an error too. */
HW_MUST_CHECK struct hw_error *hw_what_if_init(struct hw_what_if *what_if,
					       struct hw_selection *selection,
					       const struct hw_typed_edits *typed);
void hw_what_if_deinit(struct hw_what_if *what_if);
