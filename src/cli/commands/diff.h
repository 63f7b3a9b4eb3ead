/** @file `hotwait diff`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_diff_definition;
