/**
 * @file Finds the phases in which threads share work out: the instances of regions, and the
 * stretches in which a pool empties its queue.
 *
 * In a changed run, work that is dealt out on demand goes to other threads. It is known to be so if
 * the threads were seen to take jobs, and likely if they all finished together.
 */
#pragma once
#include "profile/replay/draft.h"
#include "profile/replay/use_index.h"

void hw_draft_phases(struct hw_draft *draft, const struct hw_use_index *index);
