/** @file Turns the running time that a hypervisor stole from a thread into ready time. */
#pragma once
#include "profile/model/slices.h"

/** A stretch between two readings of a thread's CPU time, of which much was stolen. */
struct hw_theft {
	uint64_t begin, end;
	uint64_t running_ns, stolen_ns;
};

typedef HW_VEC(struct hw_theft) hw_thefts;

/** Takes each stretch of a thread in turn, and keeps those that surely lost much. */
void hw_note_theft(hw_thefts *thefts, struct hw_theft stretch);

/** The slices from `first` on are one thread's, in time order. */
void hw_place_thefts(struct hw_slices *slices, size_t first, const hw_thefts *thefts);
/** Makes the slices from `first` on hold that much ready time in all. */
void hw_spread_theft(struct hw_slices *slices, size_t first, double stolen_ns);
