/** @file `hotwait open`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_open_definition;
