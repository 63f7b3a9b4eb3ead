/**
 * @file Estimates a thread's states where there are no switch records. Between two readings, the
 * clocks give how long it ran, queued and waited; only the order within that stretch is a guess.
 */
#pragma once
#include "profile/linux/tracing.h"

/** Gives each thread its intervals, and its count of switches. */
void hw_estimate_states(const struct hw_tracing *tracing);
