/** @file Looks at processes that are not being recorded. Each system implements it. */
#pragma once
#include "base/error.h"

/** Sets `*ret`, which starts as 0, to its id. It is an error if none has that name, or several. */
HW_MUST_CHECK struct hw_error *hw_find_process(const char *name, uint32_t *ret);
/** The word after `option` in the command of our nearest ancestor that has it, or NULL. To be
 * freed. */
char *hw_find_ancestors_option(const char *option);
/** Whether a near ancestor has that name, and we have no controlling terminal. */
bool hw_is_started_without_terminal_by(const char *name);
