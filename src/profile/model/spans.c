#include "profile/model/spans.h"

void hw_spans_append(hw_spans *spans, uint64_t begin, uint64_t end)
{
	if (begin >= end)
		return;
	if (spans->count && begin <= hw_vec_last(spans)->end)
		hw_vec_last(spans)->end = HW_MAX(hw_vec_last(spans)->end, end);
	else
		hw_vec_push(spans, (struct hw_span){begin, end});
}

int hw_by_leading_time(const void *a, const void *b)
{
	return HW_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void hw_spans_unite(hw_spans *spans)
{
	hw_vec_sort(spans, hw_by_leading_time);
	HW_AUTO_FREE hw_spans loose = *spans;
	*spans = (hw_spans){0};
	hw_vec_each(span, &loose)
		hw_spans_append(spans, span->begin, span->end);
}

void hw_spans_intersect(hw_spans *spans, const hw_spans *other)
{
	HW_AUTO_FREE hw_spans whole = *spans;
	*spans = (hw_spans){0};
	hw_vec_each(span, &whole)
		hw_each_overlap(piece, other, span->begin, span->end)
			hw_spans_append(spans, piece.begin, piece.end);
}
