/**
 * @file Makes one profile of an MPI job's ranks, each of which has had the time model applied by
 * itself. Wall and critical time are divided by the number of ranks. `working` counts all ranks'
 * threads, and `critical_path` is one rank's after another's. `waits` has only those that slices
 * refer to, and the wait graph is empty. The result has only what model/stored.h gives out.
 */
#pragma once
#include "profile/job/merger.h"
#include "result/job.h"

/** Takes the job's facts. */
void hw_merger_init(struct hw_merger *merger, struct hw_job *job);
/** Once for each of the job's ranks, in order. */
void hw_merger_add(struct hw_merger *merger, const struct hw_rank *place, struct hw_profile *rank);
/** Frees all but the profile. */
struct hw_profile *hw_merger_finish(struct hw_merger *merger);
