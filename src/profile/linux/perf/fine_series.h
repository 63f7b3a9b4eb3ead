/**
 * @file Chooses the samples of short-lived threads. The usual clock starts with a thread, so it
 * samples them all at the same moments of their lives. The recorder gives them a finer one too.
 */
#pragma once
#include "profile/linux/tracing.h"

/** Leaves each thread one clock's samples, and its period: the finer, if that ran all its life. */
void hw_choose_clocks(const struct hw_tracing *tracing);
/** Sets `repeats_others` for threads that had no finer clock, once running times are known. */
void hw_find_repeating_threads(const struct hw_tracing *tracing);
