/** @file `hotwait compare`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_compare_definition;
