/**
 * @file Estimates a thread's states where there are no switch records. Between two readings, the
 * clocks give how long it ran, queued and waited; only the order within that stretch is a guess.
 */
#pragma once
#include "base/clock.h"
#include "profile/life.h"

/** The longest scheduler tick, and so the most by which a running thread's CPU total lags. */
#define HW_MAX_TICK_NS (10 * HW_MS)

static inline struct hw_interval hw_new_interval(uint64_t begin, uint64_t end, enum hw_state state,
						 bool after_wake)
{
	return (struct hw_interval){.begin = begin,
				    .end = end,
				    .wait = HW_NONE,
				    .state = (uint8_t)state,
				    .after_wake = after_wake};
}

/** Gives intervals to each life, whose thread has its begin and its end. */
void hw_estimate_states(struct hw_profile *profile, struct hw_life *lives);
