#include "binary/address_ranges.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const hw_address_spans *from, unsigned shift, struct hw_address_span *to)
{
	size_t next[DIGITS + 1] = {0};
	for (size_t i = 0; i < from->count; i++)
		next[(from->at[i].start >> shift) % DIGITS + 1]++;
	for (size_t digit = 1; digit < DIGITS; digit++)
		next[digit] += next[digit - 1];
	for (size_t i = 0; i < from->count; i++)
		to[next[(from->at[i].start >> shift) % DIGITS]++] = from->at[i];
}

// A radix sort, as every binary's tables are sorted before its first name is known.
void hw_spans_sort(hw_address_spans *spans)
{
	uint64_t varying = 0;
	hw_vec_each(span, spans)
		varying |= span->start ^ spans->at[0].start;
	HW_AUTO_FREE hw_address_spans spare = {.count = spans->count};
	for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
		hw_vec_reserve(&spare, spans->count);
		sort_by_digit(spans, shift, spare.at);
		hw_address_spans sorted = spare;
		spare = *spans;
		*spans = sorted;
	}
	uint64_t reach = 0;
	hw_vec_each(span, spans)
		span->reach = reach = HW_MAX(reach, span->end);
}

const struct hw_address_span *hw_spans_find(const hw_address_spans *spans, uint64_t addr)
{
	for (size_t i = hw_vec_rank(spans, start, addr); i-- > 0 && spans->at[i].reach > addr;)
		if (addr < spans->at[i].end)
			return &spans->at[i];
	return NULL;
}
