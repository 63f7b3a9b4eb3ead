/**
 * @file The folder that the ranks of an MPI job record into. They cannot talk to each other, so the
 * first to come leaves the job's name in it, and the others compare that with their own.
 */
#pragma once
#include "base/error.h"
#include "record/output/mpi_rank.h"

/** How far below the highest-numbered folder a rank looks for its job's. */
enum { HW_MOST_JOBS_SINCE = 64 };

enum hw_folder_state { HW_FOLDER_FREE, HW_FOLDER_OURS, HW_FOLDER_TAKEN };

/** It is free if it is missing, or no job has used it; and taken once this rank has. */
enum hw_folder_state hw_job_folder_state(const char *folder, const struct hw_own_rank *rank);
/** Whether this job has claimed it, whichever ranks have come. */
bool hw_job_folder_is_ours(const char *folder, const struct hw_own_rank *rank);
/** Makes the folder if need be. `*ret` says whether it is now this job's; with `force`, it is. */
HW_MUST_CHECK struct hw_error *
hw_job_folder_claim(const char *folder, const struct hw_own_rank *rank, bool force, bool *ret);
/** For a rank that could not start: removes the folder unless something else is in it. */
void hw_job_folder_abandon(const char *folder);
/** Notes that this rank's file is whole. Returns how many are, or 0 if that is unknown. */
uint32_t hw_job_folder_sign_off(const char *folder, const struct hw_own_rank *rank);
