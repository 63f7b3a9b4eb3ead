#include "binary/tables/address_ranges.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

static void sort_by_digit(const hw_address_ranges *from, unsigned shift,
			  struct hw_address_range *to)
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
void hw_ranges_sort(hw_address_ranges *ranges)
{
	uint64_t varying = 0;
	hw_vec_each(range, ranges)
		varying |= range->start ^ ranges->at[0].start;
	HW_AUTO_FREE hw_address_ranges spare = {.count = ranges->count};
	for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
		hw_vec_reserve(&spare, ranges->count);
		sort_by_digit(ranges, shift, spare.at);
		hw_address_ranges sorted = spare;
		spare = *ranges;
		*ranges = sorted;
	}
	uint64_t reach = 0;
	hw_vec_each(range, ranges)
		range->reach = reach = HW_MAX(reach, range->end);
}

const struct hw_address_range *hw_ranges_find(const hw_address_ranges *ranges, uint64_t addr)
{
	for (size_t i = hw_vec_rank(ranges, start, addr); i-- > 0 && ranges->at[i].reach > addr;)
		if (addr < ranges->at[i].end)
			return &ranges->at[i];
	return NULL;
}
