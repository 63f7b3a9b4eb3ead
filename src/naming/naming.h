/**
 * @file Gives a result's addresses their functions and lines. The recorder does so as it ends, and
 * a reader does if the file was cut before that.
 */
#pragma once
#include "result/result.h"

struct hw_naming_options {
	hw_texts search_dirs; ///< Where else to look for binaries and debug files.
	/** By module: the binary as it ran, borrowed, or -1. If NULL, binaries are looked for. */
	const int *fds;
};

/** Adds frames for each location that has none. What cannot be named gets a warning. */
void hw_name_locations(struct hw_result *result, const struct hw_naming_options *options);
