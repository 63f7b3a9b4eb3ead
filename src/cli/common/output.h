/** @file Writes the files that -o names, without harm to what is there. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/** Whether `path` is "-", or another name for where standard output goes. */
bool hw_is_standard_output(const char *path);
/**
 * A file appears whole or not at all, and only its owner can read it. Standard output, a pipe or a
 * device is simply written to.
 */
HW_MUST_CHECK struct hw_error *hw_save_privately(const char *path, const hw_buffer *contents);
/** Sends standard output to the file, which only its owner can then read. */
HW_MUST_CHECK struct hw_error *hw_redirect_report(const char *path);
