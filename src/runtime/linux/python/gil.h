/**
 * @file Reports Python's global interpreter lock as the one lock that it is, in place of the
 * conditions that it is made of (cpython/gil.h). The wrappers of conditions call this.
 */
#pragma once
#include "cpython/gil.h"
#include "runtime/events/python.h"
#include "runtime/events/sync.h"

#include <pthread.h>

/** After any condition is made. Returns whether it is part of a GIL, which may be a new one. */
bool hw_gil_claims_new(const pthread_cond_t *condition, const void *site);

bool hw_is_gils_slowly(const pthread_cond_t *condition);

static inline bool hw_is_gils(const pthread_cond_t *condition)
{
	return __builtin_expect(hw_runs_python, 0) && hw_is_gils_slowly(condition);
}

/** Around a wait on one of its conditions, which is the call's `lock`. */
void hw_gil_before_wait(const struct hw_sync_call *call);
void hw_gil_after_wait(const struct hw_sync_call *call);
/** After a signal of one. That is how a GIL is taken, and let go. */
void hw_gil_signalled(const struct hw_sync_call *call, bool had_waiters);
/** After a mutex is unlocked by the slow path, in a program that runs Python. */
void hw_gil_after_unlock(const void *site, const void *frame);
