/** @file Says what ended each wait that is not for a lock. */
#pragma once
#include "profile/model/intervals.h"
#include "profile/model/locks.h"
#include "result/result.h"

/** Sets `ender`; and where a thread's call was seen to end the wait, `waker` and `woken_at`. */
void hw_find_enders(const struct hw_result *result, const struct hw_locks *locks,
		    hw_wait_list *waits);
