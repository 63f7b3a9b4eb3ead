/** @file Says what ended each wait that is not for a lock. */
#pragma once
#include "profile/model/intervals.h"
#include "profile/model/locks.h"
#include "result/result.h"

/**
 * Sets `ender`; and where a thread's call was seen to end the wait, `waker` and `woken_at`. Each
 * wait that a signal ended is added to `signalled`, with the result's stack of the sender.
 */
void hw_find_enders(const struct hw_result *result, const struct hw_locks *locks,
		    hw_wait_list *waits, struct hw_map *signalled);
