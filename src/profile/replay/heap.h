/** @file A queue that gives the earliest entry first. A zeroed one is empty. */
#pragma once
#include "base/vector.h"

#include <assert.h>

struct hw_due {
	double time;
	uint32_t id, ticket;
};

typedef HW_VEC(struct hw_due) hw_heap;

static inline void hw_heap_push(hw_heap *heap, struct hw_due entry)
{
	hw_vec_reserve(heap, heap->count + 1);
	size_t at = heap->count++;
	for (; at && heap->at[(at - 1) / 2].time > entry.time; at = (at - 1) / 2)
		heap->at[at] = heap->at[(at - 1) / 2];
	heap->at[at] = entry;
}

static inline struct hw_due hw_heap_pop(hw_heap *heap)
{
	assert(heap->count);
	struct hw_due first = heap->at[0], moved = heap->at[--heap->count];
	size_t at = 0;
	for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
		child += child + 1 < heap->count && heap->at[child + 1].time < heap->at[child].time;
		if (heap->at[child].time >= moved.time)
			break;
		heap->at[at] = heap->at[child];
	}
	heap->at[at] = moved;
	return first;
}
