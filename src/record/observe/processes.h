/** @file Finds the process that -target-process names. */
#pragma once
#include "base/error.h"

/** Sets `*ret`, which starts as 0, to its id. It is an error if none has that name, or several. */
HW_MUST_CHECK struct hw_error *hw_find_process(const char *name, uint32_t *ret);
