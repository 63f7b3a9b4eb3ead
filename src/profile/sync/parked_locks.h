/** @file Makes locks for waits in which each thread slept on something of its own. */
#pragma once
#include "profile/sync/syncs.h"

/**
 * Moves those lock waits, which are contention, to locks without an object. Such a lock's address
 * is never seen, so there is one for each place that takes it, unless a hand-over shows that two
 * places take the same.
 */
void hw_gather_parked_waits(struct hw_syncs *syncs, const hw_ids *waits);
