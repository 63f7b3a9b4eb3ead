/**
 * @file Guesses where a thread was in the waits that the runtime did not see, and that ended before
 * the recorder looked. Each borrows from a wait of the same thread that was looked at, so no thread
 * is ever put in a function that it was not seen in.
 */
#pragma once
#include "profile/calls/lock_calls.h"
#include "profile/model/intervals.h"
#include "result/result.h"

/** `waits` are one thread's. `resolution_ns` is as in hw_histories. */
void hw_borrow_stacks(const struct hw_result *result, struct hw_wait *waits, size_t count,
		      uint64_t resolution_ns);
/**
 * After that, for a thread that was never caught: if the looks at its process's short waits all
 * found one futex, its own are on that too. They get the lock, but no stack.
 */
void hw_borrow_lock(const struct hw_calls *calls, hw_wait_list *waits);
