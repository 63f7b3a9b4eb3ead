/**
 * @file Keeps a recording within the memory that there is. Once hotwait has taken a third of it,
 * lock events are dropped, then tasks, each only if there are many. With none left, it stops.
 * The collector and the worker both use it.
 */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"
#include "result/rows.h"
#include "wire/sync.h"

#include <stdatomic.h>

struct hw_room {
	size_t left;	    ///< Under the tightest limit; SIZE_MAX if none is known.
	size_t used;	    ///< Our private memory, touched or not.
	const char *remedy; ///< What would lift the tightest limit.
};

/** A zeroed one drops nothing. */
struct hw_memory_budget {
	_Atomic unsigned dropped;	       ///< Bits of hw_dropped. None is ever cleared.
	_Atomic size_t lock_bytes, task_bytes; ///< Of the events that came.
	_Atomic uint64_t review_at;	       ///< 0 before the start, and during a review.
	struct hw_room (*measure)(void);       ///< Any thread calls it, and it must not allocate.
	size_t used_at_start;
	size_t spared_until; ///< How much we may grow before more is dropped.
};

/** Call it when all is set up. Returns the bytes that are left, or 0 if those are too few. */
size_t hw_budget_begin(struct hw_memory_budget *budget, struct hw_room (*measure)(void));
/** Returns `dropped`. Call it often: it looks at memory only as often as that could run out. */
unsigned hw_budget_review(struct hw_memory_budget *budget);

/** The bit of hw_dropped that would drop an event, whose `size` is sound; or 0. */
static inline unsigned hw_event_dropped_by(const struct hw_wire_event *event)
{
	unsigned kind = event->kind & ~(unsigned)HW_WIRE_OWN_TIME;
	const struct hw_wire_sync_head *sync = (const void *)event;
	if (kind == HW_WIRE_SYNC)
		return event->size >= sizeof(*sync) && hw_wire_is_of_team(sync->object)
			       ? HW_DROPPED_TASKS
			       : HW_DROPPED_LOCKS;
	if (hw_wire_is_of_call(kind))
		return HW_DROPPED_LOCKS;
	bool is_kept = kind == HW_WIRE_PAUSE || kind == HW_WIRE_RESUME ||
		       kind == HW_WIRE_UNLOADED || hw_wire_stands_alone(kind);
	return is_kept ? 0 : HW_DROPPED_TASKS;
}

/** Fills `ret` with the events that are not dropped, up to the first that is unsound. */
void hw_filter_events(struct hw_cursor events, unsigned dropped, hw_buffer *ret);
