/**
 * @file Gives a result's addresses their functions and lines. The recorder does so as it ends, and
 * a reader does if the file was cut before that.
 */
#pragma once
#include "result/result.h"

struct hw_naming_options {
	hw_texts search_dirs;	///< Where else to look for binaries, debug files and source.
	hw_texts source_maps;	///< Each "OLD=NEW", for the start of a source file's path.
	bool shows_interpreter; ///< Python's own functions are to stay on stacks.
	bool no_source;		///< Store no source text.
	/** By module: the binary as it ran, borrowed, or -1. If NULL, binaries are looked for. */
	const int *fds;
};

/** Adds frames, code and source for the locations that have none, or warns why it cannot. */
void hw_name_locations(struct hw_result *result, const struct hw_naming_options *options);
