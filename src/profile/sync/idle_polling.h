/**
 * @file Splits off the polling that no known wait covers, in any library: runs of yields, which the
 * runtime timed; loops around `pause`, which samples show; and the kernel's own polling threads.
 */
#pragma once
#include "profile/sync/syncs.h"

/** It adds to `polls`, and fills each activity's `yields`. */
void hw_split_at_idle_polling(const struct hw_syncs *syncs);
