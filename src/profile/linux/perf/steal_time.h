/** @file Turns the running time that a hypervisor stole from a thread into ready time. */
#pragma once
#include "profile/model/slices.h"

/** A stretch between two readings of a thread's CPU time, of which much was stolen. */
struct hw_steal {
	uint64_t begin, end;
	uint64_t running_ns, stolen_ns;
};

typedef HW_VEC(struct hw_steal) hw_steals;

/** Takes each stretch of a thread in turn, and keeps those that surely lost much. */
void hw_note_steal(hw_steals *steals, struct hw_steal stretch);

/** The slices from `first` on are one thread's, in time order. */
void hw_place_steals(struct hw_slices *slices, size_t first, const hw_steals *steals);
/** Makes the slices from `first` on hold that much ready time in all. */
void hw_spread_stolen(struct hw_slices *slices, size_t first, double stolen_ns);
