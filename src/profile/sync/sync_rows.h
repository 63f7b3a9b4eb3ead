/** @file Reads the sync rows in time order. A wait inside a runtime's own wait is left out. */
#pragma once
#include "profile/sync/syncs.h"

/** Adds the locks, their releases and their waits, and the teams and gatherings. */
void hw_read_syncs(struct hw_syncs *syncs);
/** The time to sort a row by. `*latest` is its thread's, and starts at 0. */
uint64_t hw_sync_order(const struct hw_sync_row *row, uint64_t *latest);
