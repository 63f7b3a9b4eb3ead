/** @file `hotwait record`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_record_definition;

/** `hint` is what the first word may have been meant as, if it is no program; or NULL. */
int hw_record_command(char **words, const char *hint);
