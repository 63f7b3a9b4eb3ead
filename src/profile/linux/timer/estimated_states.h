/**
 * @file Estimates a thread's states where there are no switch records. Between two readings, the
 * clocks give how long it ran, queued and waited; only the order within that stretch is a guess.
 */
#pragma once
#include "base/clock.h"
#include "profile/threads/thread_history.h"

/** The longest scheduler tick, and so the most by which a running thread's CPU total lags. */
#define HW_MAX_TICK_NS (10 * HW_MS)

/** Gives intervals to each life, whose thread has its begin and its end. */
void hw_estimate_states(struct hw_profile *profile, struct hw_history *histories);
