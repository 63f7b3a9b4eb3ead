/** @file Linux's other clocks, and its form of a time. */
#pragma once
#include "base/clock.h"

/** As the kernel has it, whatever a preloaded library such as faketime's would say. */
uint64_t hw_clock_ns(clockid_t clock);

static inline struct timespec hw_timespec(uint64_t ns)
{
	return (struct timespec){(time_t)(ns / HW_SECOND), (long)(ns % HW_SECOND)};
}
