/** @file When a thread worked and when it waited, as the sync stage hands that on. */
#pragma once
#include "profile/model/intervals.h"

/** There is one for each thread, by its id. */
struct hw_activity {
	hw_intervals intervals; ///< With their waits, and split where polling begins or ends.
	uint32_t first_wait, wait_count; ///< Its waits, which are side by side and in time order.
	uint64_t exited_at;		 ///< 0 if the thread outlived the recording.
};
