#include "record/rows/memory_budget.h"

#include "base/clock.h"

/** What it takes to write out the rows that are in hand. */
enum { LEAST_ROOM = 3 << 20 };
enum { LEAST_ROOM_AT_START = 8 << 20 };

static uint64_t next_review(size_t left)
{
	enum { BYTES_PER_NS = 8 }; // Several times as fast as we can fill memory.
	return hw_now_ns() + HW_MIN(HW_MAX(left / BYTES_PER_NS, HW_MS), 250 * HW_MS);
}

size_t hw_budget_begin(struct hw_memory_budget *budget, struct hw_room (*measure)(void))
{
	budget->measure = measure;
	struct hw_room room = budget->measure();
	budget->used_at_start = room.used;
	budget->review_at = next_review(room.left);
	return room.left < LEAST_ROOM_AT_START ? 0 : room.left;
}

static unsigned choose_what_to_drop(struct hw_memory_budget *budget, struct hw_room room)
{
	enum { DEAR_SHARE = 8 };
	// Bytes taken since the start. A kind of event is dear if it accounts for an eighth of
	// them.
	size_t grown = room.used - HW_MIN(room.used, budget->used_at_start);
	if (room.left < LEAST_ROOM + grown / DEAR_SHARE)
		return HW_DROPPED_REST;
	// A table that doubles needs twice its size at once.
	if (room.left / 2 > grown || grown < budget->spared_until)
		return 0;
	unsigned dear = (budget->lock_bytes > grown / DEAR_SHARE ? HW_DROPPED_LOCKS : 0U) |
			(budget->task_bytes > grown / DEAR_SHARE ? HW_DROPPED_TASKS : 0U);
	dear &= ~budget->dropped;
	if (dear)
		budget->spared_until = grown + room.left / 4;
	return dear & HW_DROPPED_LOCKS ? HW_DROPPED_LOCKS : dear;
}

unsigned hw_budget_review(struct hw_memory_budget *budget)
{
	uint64_t due = budget->review_at;
	if (due && due <= hw_now_ns() &&
	    atomic_compare_exchange_strong(&budget->review_at, &due, 0)) {
		struct hw_room room = budget->measure();
		budget->dropped |= choose_what_to_drop(budget, room);
		budget->review_at = next_review(room.left);
	}
	return budget->dropped;
}

void hw_filter_events(struct hw_cursor events, unsigned dropped, hw_buffer *ret)
{
	ret->count = 0;
	while (hw_cursor_left(&events) >= sizeof(struct hw_wire_event)) {
		struct hw_wire_sync_head head = {0}; // A copy, which the program cannot change.
		memcpy(&head, events.pos, HW_MIN(sizeof(head), hw_cursor_left(&events)));
		const void *whole = hw_cursor_take(&events, head.event.size);
		if (!whole || head.event.size < sizeof(head.event) || head.event.size % 8)
			return;
		if (!(hw_event_dropped_by(&head.event) & dropped))
			hw_buffer_add(ret, whole, head.event.size);
	}
}
