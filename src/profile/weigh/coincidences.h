/**
 * @file Reads what timing says of flags in memory, which no call shows. Two threads that have run
 * apart for long seldom finish in the same instant, unless one has told the other to.
 */
#pragma once
#include "profile/model/profile.h"

/**
 * Gives the last of a series of sleeps an edge from the thread or child that ended during it, and
 * finds `maybe_spinning`.
 */
void hw_add_polled_edges(struct hw_profile *profile);
/** Sets `is_incidental` in the edges, once all of them are there. */
void hw_mark_incidental_edges(struct hw_profile *profile);
