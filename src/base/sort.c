#include "base/sort.h"

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS };

void hw_sort_by_key(hw_keyed_ids *items)
{
	uint64_t varying = 0;
	bool sorted = true;
	for (size_t i = 1; i < items->count; i++) {
		varying |= items->at[i].key ^ items->at[0].key;
		sorted &= items->at[i - 1].key <= items->at[i].key;
	}
	if (sorted)
		return;
	struct hw_keyed_id *from = items->at, *to = hw_realloc(NULL, items->count, sizeof(*to));
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if (!(varying >> shift & (DIGIT_COUNT - 1)))
			continue;
		size_t next[DIGIT_COUNT + 1] = {0};
		for (size_t i = 0; i < items->count; i++)
			next[(from[i].key >> shift & (DIGIT_COUNT - 1)) + 1]++;
		for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
			next[digit] += next[digit - 1];
		for (size_t i = 0; i < items->count; i++)
			to[next[from[i].key >> shift & (DIGIT_COUNT - 1)]++] = from[i];
		struct hw_keyed_id *filled = to;
		to = from;
		from = filled;
	}
	free(to);
	items->at = from;
	items->capacity = items->count;
}
