/** @file Hides the passwords and tokens in a command line (docs/commands.md). */
#pragma once
#include "result/result.h"

/** `line` is quoted as for a shell. Each secret becomes `***`. The caller frees the result. */
char *hw_mask_command(const char *line);
/** Masks the command of a result that was read, unless it was recorded to keep its arguments. */
void hw_mask_result(struct hw_result *result);
