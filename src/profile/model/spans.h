/** @file Sets of time, as sorted spans that do not overlap. */
#pragma once
#include "base/vector.h"

struct hw_span {
	uint64_t begin, end;
};

typedef HW_VEC(struct hw_span) hw_spans;

/** Runs its body with `piece` as each part of [from, to) that is in the set. */
#define hw_each_overlap(piece, spans, from, to)                                                    \
	for (struct hw_overlap piece = hw_first_overlap(spans, from, to); piece.begin < piece.end; \
	     hw_next_overlap(&piece))

struct hw_overlap {
	uint64_t begin, end;
	const hw_spans *spans;
	size_t next;
	uint64_t limit;
};

static inline void hw_next_overlap(struct hw_overlap *piece)
{
	const struct hw_span *span =
		piece->next < piece->spans->count ? &piece->spans->at[piece->next++] : NULL;
	piece->begin = span ? HW_MAX(piece->end, span->begin) : piece->limit;
	piece->end = span ? HW_MIN(piece->limit, span->end) : piece->limit;
}

static inline struct hw_overlap hw_first_overlap(const hw_spans *spans, uint64_t from, uint64_t to)
{
	struct hw_overlap piece = {from, from, spans, hw_vec_rank_near(spans, end, from), to};
	hw_next_overlap(&piece);
	return piece;
}

/** The span that holds the instant, or NULL. */
static inline const struct hw_span *hw_span_at(const hw_spans *spans, uint64_t time)
{
	size_t index = hw_vec_rank_near(spans, end, time);
	return index < spans->count && spans->at[index].begin <= time ? &spans->at[index] : NULL;
}

/** Whether the set holds `begin`, or any time from there to `end`. */
static inline bool hw_spans_touch(const hw_spans *spans, uint64_t begin, uint64_t end)
{
	struct hw_overlap piece = hw_first_overlap(spans, begin, HW_MAX(end, begin + 1));
	return piece.begin < piece.end;
}

/** For hw_vec_sort: orders times, or any structs whose first member is a time, from the least. */
int hw_by_leading_time(const void *a, const void *b);
/** Adds a span that begins no sooner than the last, joining them if they touch. */
void hw_spans_append(hw_spans *spans, uint64_t begin, uint64_t end);
/** Makes a set of any spans. */
void hw_spans_unite(hw_spans *spans);
/** Keeps only what is in `other` too. */
void hw_spans_intersect(hw_spans *spans, const hw_spans *other);
