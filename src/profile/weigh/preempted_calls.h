/**
 * @file Finds where threads were preempted, if that was inside a call that the runtime saw.
 *
 * On a busy machine, a thread that wakes another often loses its CPU to it there and then. The call
 * takes microseconds, so the nearest sample would give that queueing to the work beside it.
 */
#pragma once
#include "base/map.h"
#include "profile/sync/sync_model.h"

struct hw_preempted_calls {
	hw_keyed_ids all;	   ///< Each call's node, keyed by when it began.
	struct hw_map of_interval; ///< By the pair of a thread and the index of its ready interval.
};

void hw_find_preempted_calls(const struct hw_sync_model *syncs, struct hw_preempted_calls *ret);
