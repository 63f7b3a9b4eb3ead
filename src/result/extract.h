/** @file Cuts one MPI rank out of a result that holds several. */
#pragma once
#include "result/job.h"

/** Fills an empty result with what a recorder started for that rank alone would have seen. */
void hw_extract_rank(const struct hw_result *whole, const struct hw_job *job, size_t index,
		     struct hw_result *ret);
