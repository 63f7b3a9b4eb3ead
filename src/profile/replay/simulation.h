/**
 * @file Plays a script on an ideal machine. Threads that have work share the cores evenly, and a
 * thread that had to wait takes a moment to wake.
 */
#pragma once
#include "profile/replay/lengths.h"

/** Returns how long the run takes. */
double hw_simulate(const struct hw_script *script, const struct hw_lengths *lengths, double cores,
		   enum hw_outlook outlook);
