/** @file Finds the release, signal, arrival or exit that ended each lock wait. */
#pragma once
#include "profile/sync/syncs.h"

/** It also makes a wait of its own of the time in which a condition's waiter retakes its mutex. */
void hw_find_wakers(struct hw_syncs *syncs);
