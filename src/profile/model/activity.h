/** @file When a thread worked and when it waited, as the sync stage hands that on. */
#pragma once
#include "profile/model/intervals.h"

/** One time that a thread blocked, or one stretch in which it polled for a lock. */
struct hw_wait {
	uint64_t begin, end;
	uint64_t resumed; ///< When it next ran. It queued for a CPU from `end`.
	uint32_t thread, node;
	uint32_t caught;    ///< The result's catch, of this wait or of one like it; or HW_NONE.
	uint32_t object;    ///< The result's string for the file that it waited for, or HW_NONE.
	uint32_t joined;    ///< The thread that it was joining, or HW_NONE.
	uint32_t lock_wait; ///< The one that it is a part of, or HW_NONE.
	bool is_estimated;  ///< `caught` is another wait's.
	bool timed_out, polls;
};

typedef HW_VEC(struct hw_wait) hw_wait_list;

/** There is one for each thread, by its id. */
struct hw_activity {
	hw_intervals intervals; ///< With their waits, and split where polling begins or ends.
	uint32_t first_wait, wait_count; ///< Its waits, which are side by side and in time order.
	uint64_t exited_at;		 ///< 0 if the thread outlived the recording.
};
