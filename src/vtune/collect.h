/** @file Translates -collect and its options into those of a recording. */
#pragma once
#include "profile/model/stored.h"
#include "record/record.h"
#include "vtune/arguments.h"

/** Fills all but the output. `ret` starts zeroed, and borrows. An error is wrong usage. */
HW_MUST_CHECK struct hw_error *hw_vtune_plan_collection(struct hw_vtune_arguments *arguments,
							struct hw_record_options *ret);
bool hw_vtune_wants_summary(const struct hw_vtune_arguments *arguments);
/** Whether a result came from -collect threading. */
bool hw_vtune_is_threading(const struct hw_profile *profile);
