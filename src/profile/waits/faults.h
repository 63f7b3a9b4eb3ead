/**
 * @file Finds the waits that were major page faults. Those make no call, and are mostly too short
 * for a look. But the kernel counts them, and the thread's samples show the code that took them.
 */
#pragma once
#include "profile/calls/call_tree.h"
#include "profile/threads/thread_history.h"

/** `waits` are the thread's. Those of unknown kind become faults where the counts explain most. */
void hw_find_faults(const struct hw_calls *calls, const struct hw_history *history,
		    struct hw_wait *waits, size_t count);
