/** @file The MPI ranks within one result, as when the recorded command is the launcher. */
#pragma once
#include "result/job.h"

/** By process: its rank, which its children inherit, or HW_NONE. The caller frees it. */
uint32_t *hw_ranks_of_processes(const struct hw_result *result);

/**
 * Fills an empty job and returns true, if the launcher's ranks are what `whole` is about. The job
 * lasts from the start of the first rank to the end of the last.
 */
bool hw_find_job(struct hw_result *whole, struct hw_job *ret);
/** Fills an empty result with what a recorder started for that rank alone would have seen. */
void hw_extract_rank(const struct hw_result *whole, const struct hw_job *job, size_t index,
		     struct hw_result *ret);
