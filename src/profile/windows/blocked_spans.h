/** @file When a thread was blocked, by the runtime's waits and the recorder's looks in between. */
#pragma once
#include "profile/threads/thread_rows.h"

/**
 * `waits` are the runtime's, which are exact. Any other wait is taken to begin and end half way
 * between the looks that differ. A thread that was only found, as by --pid, may have been in one
 * already. The spans of `ret` are in order, and may touch.
 */
void hw_find_blocked_spans(const struct hw_result *result, const struct hw_history *history,
			   bool was_seen_born, const hw_spans *waits, hw_spans *ret);
