/**
 * @file The cues at which threads start, end and are awaited to their end; and which threads the
 * run's end needs. The others work in the background, for as long as they are let.
 */
#pragma once
#include "profile/replay/draft.h"

/** Call it first, so that a thread's start is its first cue. */
void hw_draft_lives(struct hw_draft *draft);
/** Once the work is known: says which threads are needed, and which repeat. */
void hw_cast_threads(struct hw_script *script);
