/**
 * @file Gives each wait a stack: that of the call which the runtime saw, or of the recorder's look
 * at it, or else a borrowed one.
 */
#pragma once
#include "profile/sync/syncs.h"

/** Makes a wait of each interval that is blocked or polls, once the intervals are final. */
void hw_list_waits(struct hw_syncs *syncs);
