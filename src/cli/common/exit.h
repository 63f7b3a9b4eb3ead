/** @file How commands end. */
#pragma once
#include "base/error.h"

enum { HW_EXIT_ERROR = 1, HW_EXIT_USAGE = 2 };

/** Prints the error as one line, destroys it, and returns `status`. */
int hw_fail(struct hw_error *err, int status);
/** Flushes standard output. Returns 0, or the status of a failure that it has printed. */
int hw_finish_output(void);
