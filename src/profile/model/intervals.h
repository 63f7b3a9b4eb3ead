/** @file A thread's life as intervals, end to end, in each of which it was in one state. */
#pragma once
#include "profile/model/slices.h"

struct hw_interval {
	uint64_t begin, end;
	/** The wait that it is, or that it follows while ready; or HW_NONE. */
	uint32_t wait;
	uint32_t lock_wait; ///< If it is blocked in one, or inside one that spins; else HW_NONE.
	uint16_t cpu;
	uint8_t state;	 ///< Running, ready or blocked.
	bool after_wake; ///< Ready since a wait ended, rather than preempted.
	bool polls;	 ///< Running or ready inside a known wait, and so not working.
};

/** In time order, and never empty once a thread's are listed. */
typedef HW_VEC(struct hw_interval) hw_intervals;

static inline struct hw_interval hw_new_interval(uint64_t begin, uint64_t end, enum hw_state state,
						 bool after_wake)
{
	return (struct hw_interval){.begin = begin,
				    .end = end,
				    .wait = HW_NONE,
				    .state = (uint8_t)state,
				    .after_wake = after_wake};
}

static inline uint64_t hw_length(const struct hw_interval *interval)
{
	return interval->end - interval->begin;
}

/** The first, for a time before the thread began. */
static inline const struct hw_interval *hw_interval_at(const hw_intervals *intervals, uint64_t time)
{
	size_t rank = hw_vec_rank_near(intervals, begin, time);
	return &intervals->at[rank ? rank - 1 : 0];
}

static inline uint64_t hw_running_ns(const hw_intervals *intervals)
{
	uint64_t total = 0;
	hw_vec_each(interval, intervals)
		total += interval->state == HW_RUNNING ? hw_length(interval) : 0;
	return total;
}
