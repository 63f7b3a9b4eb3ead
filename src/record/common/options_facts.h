/** @file Stores what the user asked for, which is the same on every system. */
#pragma once
#include "record/record.h"

/**
 * `words` is the command, or else the arguments of the process that hotwait has attached to, and
 * ends with NULL. The values of the secrets in `environment` are masked in it.
 */
void hw_note_options(struct hw_result *result, const struct hw_record_options *options,
		     char *const *words, char *const *environment);
/** Warns of what goes unseen without the runtime. `why` is the start of a sentence. */
void hw_note_no_runtime(struct hw_result *result, const char *why);
