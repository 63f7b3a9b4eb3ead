/** @file The source files of a result, and which of their lines have code. */
#pragma once
#include "analysis/source/source_text.h"
#include "analysis/table/view.h"
#include "naming/cutter.h"

struct hw_line_facts {
	uint32_t owner;	      ///< A function that was seen running and has code here, or HW_NONE.
	uint32_t folded_into; ///< A line, or 0.
	bool has_code;	      ///< In any function.
	bool declares_variable;
};

struct hw_source_file {
	hw_text_lines lines; ///< Empty if the text is not to be had.
	const char *path;    ///< Where the text was found.
	enum hw_source_state state;
	enum hw_language language;
	struct hw_source_row row;
	uint32_t source; ///< The number of `row`, or HW_NONE if the result has none.
	bool is_whole, sought_rest;
};

enum hw_source_warning { HW_WARN_NEVER, HW_WARN_IF_STALE, HW_WARN_IF_MISSING_TOO };

struct hw_sources {
	const struct hw_query *query;
	struct hw_table *table; ///< Gets the warnings, and owns the text.
	struct hw_map fact_ids; ///< By file and line.
	HW_VEC(struct hw_line_facts) facts;
	struct hw_map file_ids; ///< By module and file.
	HW_VEC(struct hw_source_file) files;
	struct hw_map rows; ///< The result's sources, by module and file.
	hw_keyed_ids excerpts;
	struct hw_cutter cutter; ///< Made when it is first needed.
};

void hw_sources_init(struct hw_sources *index, const struct hw_query *query,
		     struct hw_table *table);
void hw_sources_deinit(struct hw_sources *index);

/** `file` is a string of the result. */
struct hw_line_facts hw_sources_facts(const struct hw_sources *index, uint32_t file, uint32_t line);
/**
 * The file as `function`'s module was built from it, cut down to what ran; it has no lines if its
 * text is not to be had. It may move at the next call.
 */
const struct hw_source_file *hw_sources_file(struct hw_sources *index, uint32_t function,
					     uint32_t file, enum hw_source_warning warning);
/** From now on gives the whole of its text, or else warns why not. A page never gets it. */
void hw_sources_seek_rest(struct hw_sources *index, uint32_t function, uint32_t file);
