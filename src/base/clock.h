/** @file The one clock that every event is stamped with. */
#pragma once
#include <stdint.h>
#include <time.h>

#define HW_US UINT64_C(1000)
#define HW_MS UINT64_C(1000000)
#define HW_SECOND UINT64_C(1000000000)

static inline uint64_t hw_clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * HW_SECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t hw_now_ns(void)
{
	return hw_clock_ns(CLOCK_MONOTONIC);
}

/** 0 for a time before `origin`. */
static inline uint64_t hw_ns_since(uint64_t origin, uint64_t time)
{
	return time > origin ? time - origin : 0;
}

static inline double hw_seconds(uint64_t ns)
{
	return (double)ns / (double)HW_SECOND;
}
