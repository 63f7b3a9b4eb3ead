/** @file VTune's summary: labelled figures, and the top functions or waiting objects. */
#pragma once
#include "vtune/request.h"

/** `path` is where the result is. */
HW_MUST_CHECK struct hw_error *hw_vtune_write_summary(const struct hw_vtune_request *request,
						      const struct hw_profile *profile,
						      const char *path,
						      const struct hw_terminal *terminal);
