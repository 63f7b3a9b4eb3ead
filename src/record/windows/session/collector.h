/** @file The loop that runs while the program does. Each round takes one sample of each thread. */
#pragma once
#include "record/windows/session/recording.h"

/**
 * Takes `first`, which has the program's first threads. Returns when the command and its
 * descendants have ended, soon after the command alone, or when steered to stop.
 */
void hw_collect(struct hw_recording *recording, struct hw_batch *first);
