/**
 * @file Gives each wait a stack. A long wait is caught in the act. A short one is caught only by
 * chance, and the shorter the less often, so it borrows the stack of one of about its own length.
 */
#pragma once
#include "profile/sync/syncs.h"

/** Makes a wait of each interval that is blocked or polls, once the intervals are final. */
void hw_list_waits(struct hw_syncs *syncs);
