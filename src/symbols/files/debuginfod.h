/** @file Downloads debug files, if the user has asked for that by setting DEBUGINFOD_URLS. */
#pragma once
#include "symbols/common/warnings.h"

/** The path of the file in the client's cache, which the caller frees; or NULL. */
char *hw_debuginfod_fetch(const char *build_id, struct hw_warnings *warnings);
