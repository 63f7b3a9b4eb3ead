/**
 * @file The cues for waits that no recorded thread ended: sleeps, timeouts, disks, and whatever is
 * unknown. Each takes as long as it did, with two exceptions.
 *
 * A series of timeouts that a thread then ends, as a ticker's is when it is told to stop, lasts
 * only until that thread gets there. And a loop that wakes at even times, however long it has
 * worked, keeps its pace.
 */
#pragma once
#include "profile/replay/draft.h"

/** `awaited_at` is what hw_draft_wake_ups gave. */
void hw_draft_delays(struct hw_draft *draft, const uint32_t *awaited_at);
/** Whether a replay takes it as a delay, which a change can then leave out. */
bool hw_is_delay(const struct hw_profile *profile, const struct hw_wait *wait);
