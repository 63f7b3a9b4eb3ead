/**
 * @file Notices a thread that polls by yielding its CPU again and again, with next to nothing in
 * between. It may do so a million times a second, so a whole run of yields is a few events.
 */
#pragma once
#include "runtime/events/sync.h"

/** Returns when the yield begins. */
uint64_t hw_before_yield(void);
void hw_after_yield(const struct hw_sync_call *call, uint64_t began);
