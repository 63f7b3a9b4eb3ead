/** @file Linux's other clocks, and its form of a time. */
#pragma once
#include "base/clock.h"

static inline uint64_t hw_clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * HW_SECOND + (uint64_t)now.tv_nsec;
}

static inline struct timespec hw_timespec(uint64_t ns)
{
	return (struct timespec){(time_t)(ns / HW_SECOND), (long)(ns % HW_SECOND)};
}
