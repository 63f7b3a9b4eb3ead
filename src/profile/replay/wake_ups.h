/**
 * @file The cues for waits that another thread ended, as the wait graph has them. A wait for a
 * group of threads is made to depend on all of them, and not only on the one that came last.
 */
#pragma once
#include "profile/replay/draft.h"

/** Whether a replay makes the wait depend on its waker in the wait graph. */
bool hw_follows_edge(const struct hw_profile *profile, const struct hw_wait *wait);
/** Sets the script's `wake_ns`. Call it before any cue is added. */
void hw_measure_wake_ups(struct hw_draft *draft);
/** Returns for each wait the cue at which it is awaited, or HW_NONE. The caller frees it. */
uint32_t *hw_draft_wake_ups(struct hw_draft *draft);
