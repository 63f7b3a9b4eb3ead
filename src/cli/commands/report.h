/** @file `hotwait report`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_report_definition;
