/**
 * @file Turns one thread's events about locks into rows. A hot lock sends millions a second, so
 * brief waits are summed, and releases that follow each other closely are one.
 */
#pragma once
#include "record/rows/sync_objects.h"
#include "record/rows/wrapper_stacks.h"

enum { HW_RECENT_STACKS = 1 << 13 };

/** Starts zeroed but for `stacks`, `origin` and `objects.modules`. */
struct hw_sync_sink {
	struct hw_stacks *stacks;
	uint64_t origin;
	struct hw_sync_objects objects;
	uint64_t row_count;
	uint64_t lifetime_events; ///< Those that have made or destroyed a lock.
	struct hw_interner patterns;
	/** Most events bring no stack, and borrow the last one from the same call site. */
	struct hw_recent_stack {
		uint64_t key;
		uint32_t stack;
	} recent[HW_RECENT_STACKS];
};

/** `seen` is HW_SAW_ANNOTATIONS. */
void hw_sync_sink_take(struct hw_sync_sink *syncs, const struct hw_sync_sender *sender,
		       const struct hw_observation *seen);
void hw_sync_sink_deinit(struct hw_sync_sink *syncs);
