/**
 * @file Finds, in a thread's events, the loop that makes or destroys an array of locks. A program
 * may have millions, and a row for each would outweigh the rest of its result.
 */
#pragma once
#include "wire/sync.h"

struct hw_lock_series {
	const struct hw_wire_sync_head *last;
	uint32_t count; ///< With the first and the last.
};

/**
 * The events from `first` on that differ only in their addresses, which are evenly spaced, and in
 * their times, which are at most `longest` stamps from the first's.
 */
struct hw_lock_series hw_find_lock_series(const struct hw_wire_sync_head *first, const char *end,
					  uint64_t longest);
