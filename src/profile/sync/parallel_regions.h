/** @file Finds the regions that need no markup: OpenMP's, barrier phases, and joined threads. */
#pragma once
#include "profile/sync/syncs.h"

/** Fills the model's `regions` and `forked_at`. A phase is named after its barrier's family. */
void hw_find_regions(struct hw_syncs *syncs);
