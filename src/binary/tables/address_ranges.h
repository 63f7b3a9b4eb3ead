/** @file Address ranges that may overlap, each with an id. A zeroed table is empty. */
#pragma once
#include "base/vector.h"

struct hw_address_range {
	uint64_t start, end;
	uint64_t reach; ///< The highest end up to this range, which bounds a search backwards.
	uint32_t id;
};

typedef HW_VEC(struct hw_address_range) hw_address_ranges;

static inline void hw_ranges_add(hw_address_ranges *ranges, uint64_t start, uint64_t end,
				 uint32_t id)
{
	if (start < end)
		hw_vec_push(ranges,
			    (struct hw_address_range){.start = start, .end = end, .id = id});
}

/** Needed between adding and finding. */
void hw_ranges_sort(hw_address_ranges *ranges);
/** Of the ranges that hold the address, the one that starts last, or was added last; or NULL. */
const struct hw_address_range *hw_ranges_find(const hw_address_ranges *ranges, uint64_t addr);
