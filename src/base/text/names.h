/**
 * @file Shortens the names of functions and locks, and recognizes what it has shortened.
 *
 * Arguments go first, then folders, then scopes from the left: `...::FindSplice<...>`. Each gap is
 * three dots, so a short name is a pattern for the whole one.
 */
#pragma once
#include "base/arena.h"
#include "base/buffer.h"

/** The function's own name stays whole, even if that is wider than `width`. */
void hw_add_brief_name(hw_buffer *to, const char *name, size_t width);
/** As hw_add_brief_name, but in the end it cuts the own name too. */
void hw_add_fitted_name(hw_buffer *to, const char *name, size_t width);

struct hw_listed_name {
	const char *whole;
	size_t width;
	const char *shown; ///< The result.
};

typedef HW_VEC(struct hw_listed_name) hw_listed_names;

/** Shortens names that are shown together. Those with one own name keep the words that differ. */
void hw_shorten_names(hw_listed_names *names, bool must_fit, struct hw_arena *arena);

/**
 * A glob for the names that may be printed as `shown`, with gaps or with characters spelled out as
 * in `\x1b`. NULL if it has neither. The caller frees it.
 */
char *hw_glob_for_shown(const char *shown);
