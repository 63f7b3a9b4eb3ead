/** @file `hotwait list`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_list_definition;
