/** @file Finds a source file, and tells whether it is still the one that was compiled. */
#pragma once
#include "base/buffer.h"
#include "naming/lexer.h"
#include "naming/naming.h"

struct hw_wanted_source {
	const char *file;	  ///< As the debug information names it.
	struct hw_bytes checksum; ///< Or empty.
	const char *binary_path;  ///< A relative name is tried from its folder too.
	uint64_t binary_modified;
};

struct hw_found_source {
	char *path;
	hw_buffer text;
	enum hw_source_state state;
};

/** Python's scripts may have any name; else it goes by the file's ending. */
enum hw_language hw_source_language(const struct hw_result *result,
				    const struct hw_source_row *row);
/** It borrows from the result. */
struct hw_wanted_source hw_source_wanted(const struct hw_result *result,
					 const struct hw_source_row *row);
/** Prefers a current file to a stale one. `ret` starts zeroed. False if there is none. */
bool hw_source_find(const struct hw_wanted_source *wanted, const struct hw_naming_options *options,
		    struct hw_found_source *ret);
void hw_found_source_deinit(struct hw_found_source *source);
