/** @file Every command there is. */
#pragma once
#include "cli/common/help.h"

/** In the order that help lists them. Ends with NULL. */
extern const struct hw_command *const hw_commands[];
