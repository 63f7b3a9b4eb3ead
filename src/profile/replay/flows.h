/**
 * @file The cues for queues, whether or not a thread ever had to wait at them.
 *
 * A *flow* is a queue seen from one side: some threads put amounts in, and others take them. The
 * takers may be ahead by a *lead*, and no further. A pipe is two flows. One is of bytes, with no
 * lead. The other is of room, which a read puts in and a write takes, and its lead is the capacity.
 * A semaphore is one flow, and so is each condition that guards a queue.
 *
 * Where a taker had to wait, the lead is the most that was seen. Where none did, the true lead may
 * be longer: it is the most that was seen at worst, and endless at best.
 */
#pragma once
#include "profile/replay/draft.h"
#include "profile/replay/use_index.h"

void hw_draft_flows(struct hw_draft *draft, const struct hw_use_index *index);
