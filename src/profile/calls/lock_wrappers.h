/** @file Tells by its name whether a function only wraps a lock. */
#pragma once
#include <stdbool.h>

/**
 * Whether a function's name says that it only wraps a lock operation, as `uv_mutex_lock` and
 * `Spin::unlock` do, so that its caller is the one to blame. False when in doubt.
 */
bool hw_is_lock_wrapper(const char *function);
