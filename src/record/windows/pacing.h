/** @file Paces a poll whose cost is not known beforehand. */
#pragma once
#include "base/clock.h"

/** When a poll that began then, and has just ended, is next due: it gets a fiftieth of the time. */
static inline uint64_t hw_next_poll(uint64_t began)
{
	enum { SHARE = 50 };
	return began + SHARE * (hw_now_ns() - began);
}
