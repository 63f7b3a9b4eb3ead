/** @file Writes a run down as a script, and plays it again with a change. */
#pragma once
#include "profile/replay/lengths.h"
#include "profile/select/selection.h"

/**
 * The script is of the whole run, and the selection says where changes apply. It borrows the
 * profile, which has threads and is no MPI job's.
 */
struct hw_script *hw_script_create(const struct hw_selection *selection);

struct hw_replayed {
	double ns;
	double removed_ns; ///< Of work and waits, over all threads.
	double noise_ns;   ///< The standard error of that, from the chance in where samples fall.
	double side_effect_ns; ///< Of work and waits that were kept, but may go with the change.
	double blind_ns; ///< Of waits for locks whose holds are unknown, and so cannot be replayed.
};

/** It changes nothing, so several can run at once. */
struct hw_replayed hw_replay(const struct hw_script *script, const struct hw_replay_change *change,
			     enum hw_outlook outlook);
