/** @file Reports the calls that release a mutex or a semaphore, or set an event. */
#pragma once
#include "runtime/windows/handles/handles.h"

/**
 * For a call that signals as it begins to wait, and so can only be reported beforehand. `count` is
 * how many it posts to a semaphore.
 */
void hw_report_signal(struct hw_handle lock, const struct hw_sync_call *call, LONG count);
