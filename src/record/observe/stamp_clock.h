/** @file Converts the runtime's stamps to the monotonic clock. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** Right to some tens of nanoseconds for stamps near `stamp`. Zeroed, it converts nothing. */
struct hw_stamp_clock {
	uint64_t stamp, ns;
	uint64_t first_stamp, first_ns; ///< The far end of the baseline for `ns_per_count`.
	double ns_per_count;		///< 0 if stamps are nanoseconds.
};

static inline uint64_t hw_stamp_clock_ns(const struct hw_stamp_clock *clock, uint64_t stamp)
{
	if (clock->ns_per_count == 0)
		return stamp;
	double since_ns = (double)(int64_t)(stamp - clock->stamp) * clock->ns_per_count;
	return since_ns > -1e18 && since_ns < 1e18 ? clock->ns + (uint64_t)(int64_t)since_ns
						   : UINT64_MAX;
}
