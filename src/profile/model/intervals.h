/** @file A thread's life as intervals, end to end, each in one state; and the waits among them. */
#pragma once
#include "base/sort.h"
#include "profile/model/slices.h"
#include "result/result.h"

struct hw_interval {
	uint64_t begin, end;
	/** The wait that it is, or that it follows while ready; or HW_NONE. */
	uint32_t wait;
	uint32_t lock_wait; ///< If it is blocked in one, or inside one that spins; else HW_NONE.
	uint16_t cpu;
	uint8_t state;	  ///< Running, ready or blocked.
	bool after_wake;  ///< Ready since a wait ended, rather than preempted.
	bool polls;	  ///< Running or ready inside a known wait, and so not working.
	bool has_yielded; ///< Ready, with work to do, because it gave its CPU away.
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

static inline uint64_t hw_running_part(const struct hw_interval *interval)
{
	return interval->state == HW_RUNNING ? hw_length(interval) : 0;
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
		total += hw_running_part(interval);
	return total;
}

/** What ended a wait. */
enum hw_wait_ender {
	HW_ENDER_UNKNOWN,
	HW_ENDER_THREAD,
	HW_ENDER_TIMER,
	HW_ENDER_DEVICE,     ///< A disk, or a person at a terminal.
	HW_ENDER_UNRECORDED, ///< No recorded thread was seen at the other end.
};

/** One time that a thread blocked, or one stretch in which it polled. */
struct hw_wait {
	uint64_t begin, end;
	uint64_t resumed;  ///< When it next ran. It queued for a CPU from `end`.
	uint64_t woken_at; ///< When `waker` acted.
	uint32_t thread, node;
	uint32_t caught;    ///< The result's catch, of this wait or of one like it; or HW_NONE.
	uint32_t object;    ///< The result's string for the file that it waited for, or HW_NONE.
	uint32_t joined;    ///< The thread that it was joining, or HW_NONE.
	uint32_t lock_wait; ///< The one that it is a part of, or HW_NONE.
	uint32_t waker;	    ///< The thread that was seen to end it, or HW_NONE.
	uint32_t asked_by;  ///< If its function waits for several callers, the node of this one's.
	uint8_t ender;	    ///< An hw_wait_ender.
	bool is_estimated;  ///< `caught` is another wait's.
	bool is_continued;  ///< Its call has blocked before, and counts only once.
	bool timed_out, polls;
};

typedef HW_VEC(struct hw_wait) hw_wait_list;

/** If the wait has the stack of another of its thread's, when that one was seen; else 0. */
static inline uint64_t hw_lent_at(const struct hw_result *result, const struct hw_wait *wait)
{
	const struct hw_catch_row *lender = wait->is_estimated && wait->caught != HW_NONE
						    ? &result->catches.at[wait->caught]
						    : NULL;
	return lender && lender->thread == wait->thread ? lender->time : 0;
}

/** When a thread worked and waited, as the sync stage hands that on. One for each, by its id. */
struct hw_activity {
	hw_intervals intervals; ///< With their waits, and split where polling begins or ends.
	uint32_t first_wait, wait_count; ///< Its waits, which are side by side and in time order.
	uint64_t exited_at;		 ///< 0 if the thread outlived the recording.
	hw_keyed_ids yields; ///< For hw_place_at: where its intervals that have yielded did so.
};

/** In a list of nodes, each keyed by the time from which it holds. One must hold by then. */
static inline uint32_t hw_place_at(const hw_keyed_ids *places, uint64_t time)
{
	return places->at[hw_vec_rank(places, key, time) - 1].id;
}
