/** @file Looks up the lines of source that a result holds. */
#pragma once
#include "base/sort.h"
#include "result/result.h"

struct hw_excerpt {
	uint32_t line;
	struct hw_bytes text; ///< Without the line's end.
};

/** Some lines of one file, ascending. */
typedef HW_VEC(struct hw_excerpt) hw_excerpts;

/** Fills an empty index with the result's excerpts, by source and line. */
void hw_index_excerpts(const struct hw_result *result, hw_keyed_ids *ret);
/** Appends a source's lines from `first` to `last`. Their text is the result's. */
void hw_find_excerpts(const struct hw_result *result, const hw_keyed_ids *index, uint32_t source,
		      uint32_t first, uint32_t last, hw_excerpts *ret);
