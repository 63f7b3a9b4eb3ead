/** @file Walks back from the run's end, crossing at each wait to the thread that ended it. */
#pragma once
#include "profile/model/profile.h"

/** A zeroed path is empty. */
struct hw_critical_path {
	hw_path_steps steps; ///< End to end, from the start of the run.
	/** The time that the path spent behind locks: nanoseconds as keys, lock waits as ids. */
	hw_keyed_ids behind_locks;
};

/** Fills an empty path. It follows the wait graph and changes nothing. */
void hw_find_critical_path(const struct hw_profile *profile, struct hw_critical_path *ret);
void hw_critical_path_deinit(struct hw_critical_path *path);
