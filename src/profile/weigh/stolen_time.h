/**
 * @file Turns the running time that a history says was stolen into ready time. In each function the
 * slices from `first` on are one thread's.
 */
#pragma once
#include "profile/threads/thread_history.h"

/** Gives the slices of each stretch its share. They must be in time order. */
void hw_place_steals(struct hw_slices *slices, size_t first, const hw_steals *steals);
/** Makes the slices hold that much ready time in all. */
void hw_spread_stolen(struct hw_slices *slices, size_t first, double stolen_ns);
/** A hypervisor steals from a thread that polls at the same rate as from one that works. */
void hw_steal_from_spinning(struct hw_slices *slices, size_t first,
			    const struct hw_history *history);
