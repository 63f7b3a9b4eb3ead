/**
 * @file Finds where threads were preempted, if that was inside a call that the runtime saw.
 *
 * On a busy machine, a thread that wakes another often loses its CPU to it there and then. The call
 * takes microseconds, so the nearest sample would give that queueing to the work beside it.
 */
#pragma once
#include "base/map.h"
#include "profile/sync/sync_model.h"

/** Maps the pair of a thread and the index of one of its ready intervals to the call's node. */
void hw_find_preempted_calls(const struct hw_sync_model *syncs, struct hw_map *ret);
