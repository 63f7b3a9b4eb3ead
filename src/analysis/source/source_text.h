/** @file Splits a source file into lines of UTF-8, and tells roughly what each holds. */
#pragma once
#include "base/arena.h"
#include "naming/lexer.h"
#include "result/excerpts.h"

enum hw_line_content {
	HW_LINE_BLANK,
	HW_LINE_COMMENT,
	HW_LINE_DIRECTIVE,
	HW_LINE_DOCSTRING,
	HW_LINE_DECLARATION, ///< Such as Python's `global`.
	HW_LINE_STRUCTURE,   ///< Only brackets and words such as `else`.
	HW_LINE_STATEMENT,
};

struct hw_text_line {
	const char *text;
	enum hw_line_content content;
	int depth_change; ///< Of braces; in Python, of any brackets.
	bool opens_block, assigns;
	bool only_declares; ///< As `struct node *a, b[4];` does.
	bool is_unfinished; ///< Its statement goes on in the next line.
	uint32_t number;
};

/** Ascending, and perhaps with gaps. */
typedef HW_VEC(struct hw_text_line) hw_text_lines;

/**
 * A line that is not UTF-8 is read as Latin-1. A NUL
 * must follow `bytes`.
 */
void hw_split_source(struct hw_bytes bytes, enum hw_language language, struct hw_arena *arena,
		     hw_text_lines *ret);
/** As hw_split_source, for the lines that were kept of a file. */
void hw_split_excerpts(const hw_excerpts *excerpts, enum hw_language language,
		       struct hw_arena *arena, hw_text_lines *ret);
/** NULL if it is not among them. */
const struct hw_text_line *hw_text_line_at(const hw_text_lines *lines, uint32_t number);
