/** @file Splits source into lines, and tells its code from its comments and literals. */
#pragma once
#include "base/interner.h"

enum hw_language {
	HW_LIKE_C,
	HW_RUST,
	HW_SCRIPT, ///< Strings may be in apostrophes or backquotes. Go is read so too.
	HW_PYTHON,
	HW_FORTRAN,
	HW_FIXED_FORTRAN,
};

struct hw_lexer {
	enum hw_language language;
	bool in_comment;
	char closer[20]; ///< What ends the raw string that is open, or "".
};

/** By the file's ending. */
enum hw_language hw_language_of(const char *file);

static inline bool hw_is_fortran(enum hw_language language)
{
	return language >= HW_FORTRAN;
}

bool hw_is_word_byte(char byte);

struct hw_bytes hw_without_byte_order_mark(struct hw_bytes text);
/** Takes a line off `text`. As compilers do, it takes any of LF, CR LF and CR as the end. */
struct hw_bytes hw_take_line(struct hw_bytes *text);

/** In place, turns each byte of a comment into a space, and each of a literal into `"`. */
void hw_lexer_blank(struct hw_lexer *lexer, char *line);
