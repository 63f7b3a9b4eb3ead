/**
 * @file Finds the barriers that are built on a futex or a condition variable, as C++'s, Rust's and
 * Boost's are. All that shows of one is that some threads sleep, and that the last wakes them all.
 */
#pragma once
#include "profile/sync/syncs.h"

/** Gives them their kind, their gatherings, and an empty wait for each thread that did not sleep.
 */
void hw_find_futex_barriers(struct hw_syncs *syncs);
