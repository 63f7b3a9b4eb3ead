/**
 * @file Continues the stacks of forked work into the code that started it: those of OpenMP's
 * and TBB's workers, and of threads that their creator joins.
 */
#pragma once
#include "profile/model/profile.h"
#include "profile/tasks/task_groups.h"

/** The last stage. It gives slices, waits and releases their longer stacks, and changes no time. */
void hw_continue_forked_stacks(struct hw_profile *profile, const struct hw_task_groups *groups);
