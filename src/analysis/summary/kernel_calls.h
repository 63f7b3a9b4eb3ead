/** @file Says what the kernel was doing for a function. */
#pragma once
#include "analysis/summary/finder.h"

/**
 * A sentence, with a space before it, for a row of the summary's functions: " 90% of that CPU time
 * is in the kernel, for read." It is "" if the kernel has little of the function's own time.
 */
const char *hw_kernel_remark(struct hw_finder *finder, const struct hw_tally_row *row);
