/** @file Reads a run, which is one file or an MPI job's folder, and applies the time model. */
#pragma once
#include "profile/long_run.h"

/** `path` is a result, or the folder of an MPI job or of a series. */
HW_MUST_CHECK struct hw_error *hw_profile_load(const char *path, enum hw_read_extent extent,
					       const struct hw_naming_options *naming,
					       struct hw_profile **ret);
/** The same, but a file that is too long for the plan's memory is read in segments. */
HW_MUST_CHECK struct hw_error *
hw_profile_load_as(const char *path, const struct hw_reading_plan *plan, struct hw_profile **ret);
/** Takes the contents of `result`. That of an MPI launcher becomes a job, with a rank for each. */
struct hw_profile *hw_profile_of_run(struct hw_result *result);
