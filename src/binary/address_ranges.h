/** @file Address ranges that may overlap, each with an id. A zeroed table is empty. */
#pragma once
#include "base/vector.h"

struct hw_address_span {
	uint64_t start, end;
	uint64_t reach; ///< The highest end up to this span, which bounds a search backwards.
	uint32_t id;
};

typedef HW_VEC(struct hw_address_span) hw_address_spans;

static inline void hw_spans_add(hw_address_spans *spans, uint64_t start, uint64_t end, uint32_t id)
{
	if (start < end)
		hw_vec_push(spans, (struct hw_address_span){.start = start, .end = end, .id = id});
}

/** Needed between adding and finding. */
void hw_spans_sort(hw_address_spans *spans);
/** Of the spans that hold the address, the one that starts last, or was added last; or NULL. */
const struct hw_address_span *hw_spans_find(const hw_address_spans *spans, uint64_t addr);
