#include "symbols/spans.h"

static int compare_spans(const void *left, const void *right)
{
	const struct hw_span *a = left, *b = right;
	return a->start != b->start ? HW_COMPARE(a->start, b->start) : HW_COMPARE(b->id, a->id);
}

void hw_spans_sort(hw_spans *spans)
{
	hw_vec_sort(spans, compare_spans);
	uint64_t reach = 0;
	hw_vec_each(span, spans)
		span->reach = reach = HW_MAX(reach, span->end);
}

const struct hw_span *hw_spans_find(const hw_spans *spans, uint64_t addr)
{
	for (size_t i = hw_vec_rank(spans, start, addr); i-- > 0 && spans->at[i].reach > addr;)
		if (addr < spans->at[i].end)
			return &spans->at[i];
	return NULL;
}
