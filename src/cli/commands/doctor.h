/** @file `hotwait doctor`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_doctor_definition;
