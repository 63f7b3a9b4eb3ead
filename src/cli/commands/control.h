/** @file `hotwait control`. */
#pragma once
#include "cli/common/help.h"

extern const struct hw_command hw_control_definition;

/** Sends a request to the recorder of a result, and gives its reply, to be freed. */
HW_MUST_CHECK struct hw_error *hw_control_result(const char *path, const char *request, char **ret);
