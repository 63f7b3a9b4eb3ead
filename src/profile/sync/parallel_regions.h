/** @file Finds the regions that need no markup: OpenMP's, TBB's, barrier phases, joined threads. */
#pragma once
#include "profile/sync/syncs.h"

/** Fills the model's `regions`, `task_groups` and `forked_at`. A phase is named after its barrier's
 * family. */
void hw_find_regions(struct hw_syncs *syncs);
