/** @file Finds the locks that are built on futexes, conditions and semaphores. */
#pragma once
#include "profile/sync/syncs.h"

/**
 * Once waits have their wakers and their stacks. If threads contend on an object that they share,
 * it is marked as held. If each sleeps on one of its own, as under Abseil's mutex, their waits move
 * to a new lock that has no object.
 */
void hw_find_contention(struct hw_syncs *syncs);
