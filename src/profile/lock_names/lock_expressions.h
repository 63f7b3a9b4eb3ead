/** @file What source text and function names say about locks. */
#pragma once
#include <stdbool.h>

enum { HW_LONGEST_LOCK_EXPRESSION = 60 };

/**
 * The lock that a statement initializes, takes or waits on: `queue->guard` for
 * `pthread_mutex_init(&queue->guard, NULL);`. `text` starts at the statement's line and may run on
 * to the end of the file. The caller frees the result, which is NULL when in doubt.
 */
char *hw_lock_expression(const char *text);

/**
 * Whether a function's name says that it only wraps a lock operation, as `uv_mutex_lock` and
 * `Spin::unlock` do, so that its caller is the one to blame. False when in doubt.
 */
bool hw_is_lock_wrapper(const char *function);
