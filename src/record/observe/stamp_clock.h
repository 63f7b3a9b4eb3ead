/** @file Converts the runtime's ticks to the monotonic clock. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/** Right to some tens of nanoseconds for ticks near `ticks`. Zeroed, it converts nothing. */
struct hw_tick_clock {
	uint64_t ticks, ns;
	uint64_t first_ticks, first_ns; ///< The far end of the baseline for `ns_per_tick`.
	double ns_per_tick;		///< 0 if ticks are nanoseconds.
};

/** Whether the kernel keeps time by the CPU's clock, and so has found it steady on all CPUs. */
bool hw_cpu_clock_is_steady(void);
/** Compares the two clocks anew. */
void hw_tick_clock_update(struct hw_tick_clock *clock);

static inline uint64_t hw_tick_clock_ns(const struct hw_tick_clock *clock, uint64_t ticks)
{
	if (clock->ns_per_tick == 0)
		return ticks;
	double since_ns = (double)(int64_t)(ticks - clock->ticks) * clock->ns_per_tick;
	return since_ns > -1e18 && since_ns < 1e18 ? clock->ns + (uint64_t)(int64_t)since_ns
						   : UINT64_MAX;
}
