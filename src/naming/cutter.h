/** @file Cuts a source file down to what a result or a page may hold (docs/reading-lines.md). */
#pragma once
#include "result/excerpts.h"

/** What stands for the code that is cut out of a line. */
#define HW_CUT_MARK "/* ... */"

struct hw_cutter {
	const struct hw_result *result;
	hw_keyed_ids lines;	///< By file and function: the lines with code, of those that ran.
	hw_keyed_ids variables; ///< By file.
};

/** The result must have its names. */
void hw_cutter_init(struct hw_cutter *cutter, const struct hw_result *result);
void hw_cutter_deinit(struct hw_cutter *cutter);

/**
 * Appends the lines to keep of `text`, which is that of `source`. Their bytes are
 * in `arena`. If it `is_stale`, only what still has its name on its line is kept. Thread-safe.
 * `ret_headers`, unless NULL, gets the functions that begin above their stored line, by true line.
 */
void hw_cut_source(const struct hw_cutter *cutter, const struct hw_source_row *source,
		   struct hw_bytes text, bool is_stale, struct hw_arena *arena, hw_excerpts *ret,
		   hw_keyed_ids *ret_headers);
