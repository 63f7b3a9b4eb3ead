/** @file Finds the very binary that ran, and never a later build of it. */
#pragma once
#include "base/error.h"
#include "base/os/file.h"
#include "naming/vdso.h"
#include "result/result.h"

/** Read-only, and only a regular file; else -1. */
int hw_open_regular(const char *path, struct hw_file_status *ret);

/** Whether the file has the size and the date that it had when it was mapped. */
bool hw_is_unchanged_binary(const struct hw_module_row *module, int fd);

/** Looks where the module was, then in `search_dirs`. Returns -1 if that build is nowhere. */
int hw_find_binary(const struct hw_result *result, uint32_t module, const hw_texts *search_dirs);
/** Why hw_find_binary did not take the file at the module's own path. */
HW_MUST_CHECK struct hw_error *hw_explain_missing_binary(const char *path);
