/** @file Tells the language and threading runtimes from the program that uses them. */
#pragma once
#include "profile/calls/platform.h"
#include "result/result.h"

bool hw_is_system_function(const struct hw_library_names *platform, const struct hw_result *result,
			   const struct hw_function_row *function);
