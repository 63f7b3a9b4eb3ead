/**
 * @file Measures the work before each cue, and finds the samples that say what it was.
 *
 * Work between two cues is often too brief to draw samples of its own, and the nearest sample is
 * more likely to be from the long work beside it. So it gets the samples of like work: that of the
 * same lane, of about the same length, between the same kinds of cue, and nearest in time.
 */
#pragma once
#include "profile/replay/draft.h"

/** For a settled draft. Returns where each cue's own samples begin, and their end. Free it. */
uint32_t *hw_find_work(const struct hw_draft *draft);
