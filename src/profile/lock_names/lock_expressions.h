/** @file What source text says about locks. */
#pragma once
#include <stdbool.h>

enum { HW_LONGEST_LOCK_EXPRESSION = 60 };

/**
 * The lock that a statement initializes, takes or waits on: `queue->guard` for
 * `pthread_mutex_init(&queue->guard, NULL);`. `text` starts at the statement's line and may run on
 * to the end of the file. The caller frees the result, which is NULL when in doubt.
 */
char *hw_lock_expression(const char *text);
/** As that, for a statement that is known to call a lock's method: `mu` for `mu.TAKE();`. */
char *hw_method_receiver(const char *text);
