/** @file Walks back from the run's end, crossing at each wait to the thread that ended it. */
#pragma once
#include "profile/model/profile.h"

struct hw_critical_path {
	hw_path_steps steps; ///< End to end, from the start of the run.
	/** The time that the path spent behind locks: nanoseconds as keys, lock waits as ids. */
	hw_keyed_ids behind_locks;
};

/** It follows the wait graph and changes nothing. The caller frees both lists. */
struct hw_critical_path hw_find_critical_path(const struct hw_profile *profile);
