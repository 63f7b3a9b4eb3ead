#include "record/rows/lock_series.h"

static uint64_t site_of(const struct hw_wire_sync_head *head)
{
	return head->event.size >= sizeof(struct hw_wire_sync)
		       ? ((const struct hw_wire_sync *)head)->site
		       : 0;
}

static bool is_same_call(const struct hw_wire_sync_head *a, const struct hw_wire_sync_head *b)
{
	return a->action == b->action && a->object == b->object && a->flags == b->flags &&
	       a->depth == b->depth && site_of(a) == site_of(b);
}

struct hw_lock_series hw_find_lock_series(const struct hw_wire_sync_head *first, const char *end,
					  uint64_t longest)
{
	struct hw_lock_series series = {first, 1};
	uint64_t stride = 0;
	for (const char *at = (const char *)first + first->event.size; at < end;) {
		const struct hw_wire_sync_head *next = (const void *)at;
		at += next->event.size;
		if (next->event.kind == HW_WIRE_USE) // The loop may try each lock out.
			continue;
		if (next->event.kind != HW_WIRE_SYNC || next->event.size < sizeof(*next) ||
		    !is_same_call(first, next) || next->event.time - first->event.time > longest)
			break;
		uint64_t step = next->address - series.last->address;
		if (!step || (stride && step != stride))
			break;
		stride = step;
		series = (struct hw_lock_series){next, series.count + 1};
	}
	return series;
}
