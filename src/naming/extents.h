/**
 * @file Finds where a definition begins and ends in source. Debug information gives only its first
 * line and those with code. In doubt an extent is too small, since what is in it gets shared.
 */
#pragma once
#include "naming/outline.h"

/** A part of an outline's code. It is empty if nothing was found. */
struct hw_source_extent {
	const char *start, *end;
	bool has_name; ///< The name was on its line, so this holds even in an edited file.
};

/** `line` is its first, or 0 if that is unknown. `code_lines` ascend. All are in the file. */
struct hw_source_extent hw_function_extent(const struct hw_outline *outline, const char *name,
					   uint32_t line, const hw_ids *code_lines);
/** The line with the name of a function that has the code on `line`; else `line` itself. */
uint32_t hw_header_line(const struct hw_outline *outline, const char *name, uint32_t line);
bool hw_line_starts_type(const struct hw_outline *outline, uint32_t line);
/** What comes before the line's first C++ lambda, if that holds a literal or an initializer. */
struct hw_source_extent hw_data_before_lambda(const struct hw_outline *outline, uint32_t line);
/** A variable's declaration, as far as that is on `line`. */
struct hw_source_extent hw_variable_extent(const struct hw_outline *outline, const char *name,
					   uint32_t line);
/** The line with its newline, unless it may hold several definitions, as a minified file's does. */
struct hw_source_extent hw_line_extent(const struct hw_outline *outline, uint32_t line);
