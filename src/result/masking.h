/** @file Hides the passwords and tokens in a command line (docs/commands.md). */
#pragma once
#include "result/result.h"

/** `line` is quoted as for a shell. Each secret becomes `***`. The caller frees the result. */
char *hw_mask_command(const char *line);
/** Adds the values of the variables that have a secret's name. They are borrowed. */
void hw_find_secret_values(char *const *environment, hw_texts *ret);
/** A script hands those on under any name. The caller frees the result. */
char *hw_mask_values(const char *word, const hw_texts *secrets);
/** Masks the command of a result that was read, unless it was recorded to keep its arguments. */
void hw_mask_result(struct hw_result *result);
