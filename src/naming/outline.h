/** @file A source file's code without its comments, literals and directives. */
#pragma once
#include "base/buffer.h"
#include "naming/lexer.h"

/** What stands for a directive that is part of a conditional. */
enum { HW_IF_BYTE = 1, HW_ELSE_BYTE, HW_ENDIF_BYTE };

struct hw_outline_line {
	struct hw_bytes text; ///< Borrowed.
	size_t offset;	      ///< In `code`, where it has as many bytes and then a newline.
	bool begins_in_literal;
};

struct hw_outline {
	enum hw_language language;
	hw_buffer code; ///< As hw_lexer_blank leaves it. Only one NUL is in it, at the end.
	HW_VEC(struct hw_outline_line) lines;
};

void hw_outline_init(struct hw_outline *outline, struct hw_bytes text, enum hw_language language);
void hw_outline_deinit(struct hw_outline *outline);

/** Lines count from 1. */
static inline const char *hw_outline_start(const struct hw_outline *outline, uint32_t line)
{
	return outline->code.at + outline->lines.at[line - 1].offset;
}

/** The line's newline. */
static inline const char *hw_outline_end(const struct hw_outline *outline, uint32_t line)
{
	return hw_outline_start(outline, line) + outline->lines.at[line - 1].text.size;
}

static inline uint32_t hw_outline_line_at(const struct hw_outline *outline, const char *at)
{
	return (uint32_t)hw_vec_rank(&outline->lines, offset, (size_t)(at - outline->code.at));
}
