/** @file Sorts millions of ids by a number, in linear time. */
#pragma once
#include "base/vector.h"

struct hw_keyed_id {
	uint64_t key;
	uint32_t id;
};

typedef HW_VEC(struct hw_keyed_id) hw_keyed_ids;

/** Ascending. Equal keys keep their order. */
void hw_sort_by_key(hw_keyed_ids *items);

/** For sorted items: where those with the key of the one at `first` end. */
static inline size_t hw_end_of_run(const hw_keyed_ids *items, size_t first)
{
	size_t end = first + 1;
	while (end < items->count && items->at[end].key == items->at[first].key)
		end++;
	return end;
}
