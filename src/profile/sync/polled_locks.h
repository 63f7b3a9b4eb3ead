/**
 * @file Counts the polling inside a lock's call as waiting for that lock. TBB's mutex yields before
 * it sleeps, and on a core that it shares with the holder may never sleep at all.
 */
#pragma once
#include "profile/sync/syncs.h"

/** Lengthens those of the `parked` lock waits that polling led up to, and adds the rest to them. */
void hw_add_polling_for_locks(struct hw_syncs *syncs, hw_ids *parked);
