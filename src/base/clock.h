/** @file Times, which are in nanoseconds, and the clocks that give them. */
#pragma once
#include "base/os/clock.h"

#define HW_US UINT64_C(1000)
#define HW_MS UINT64_C(1000000)
#define HW_SECOND UINT64_C(1000000000)

/** 0 for a time before `origin`. */
static inline uint64_t hw_ns_since(uint64_t origin, uint64_t time)
{
	return time > origin ? time - origin : 0;
}

static inline double hw_seconds(uint64_t ns)
{
	return (double)ns / (double)HW_SECOND;
}
