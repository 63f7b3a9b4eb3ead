/** @file Sentences that tell the user what a profile lacks, in the order of showing. */
#pragma once
#include "result/result.h"

/** A zeroed list is empty. */
struct hw_warning_list {
	hw_texts sentences; ///< Owned.
};

/** Starts a list with the warnings that the result holds, from recording and from naming. */
void hw_warning_list_init(struct hw_warning_list *warnings, const struct hw_result *result);
void hw_warning_list_deinit(struct hw_warning_list *warnings);
/** Adds a sentence, unless the list has it already. */
void hw_warn(struct hw_warning_list *warnings, const char *format, ...) HW_PRINTF(2, 3);
