/** @file Gives each interval its lock wait, and splits off the parts that only poll. */
#pragma once
#include "profile/sync/syncs.h"

void hw_split_at_spinning(const struct hw_syncs *syncs);
