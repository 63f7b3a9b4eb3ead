/** @file What Linux's two estimators share while they make the threads' histories. */
#pragma once
#include "base/clock.h"
#include "profile/threads/estimator.h"
#include "profile/threads/thread_rows.h"

/**
 * The kernel's tick at its slowest, CONFIG_HZ=100. The scheduler adds to a running thread's CPU
 * total at each tick, so a reading from outside lags by this much at most.
 */
#define HW_MAX_TICK_NS (10 * HW_MS)

/**
 * A thread that runs in bursts is hit by ticks at random, once for each tick's worth of running on
 * average. It goes unhit for 8 ticks' worth only once in e^8, or 3,000, times.
 */
enum { HW_LONGEST_SILENCE = 8 };

/** What an estimator knows of one thread, beyond its history. */
struct hw_trace {
	struct hw_history *history;
	uint64_t reaped_at;  ///< When its process was seen to be a zombie, or 0.
	uint64_t widened_ns; ///< Running time added for the kernel's work at switches and exits.
	bool reaped_late;    ///< Its process may have ended long before `reaped_at`.
	bool escaped;	     ///< It ran on in a program that may not be profiled.

	// Under the timer: how much of its brief bursts keeps step with the tick.
	double share_in_step;
	bool starts_in_step; ///< It is one of many brief threads that do, and so is one burst.

	// The rest is set only under perf events.
	bool repeats_others; ///< Its few samples came at the same moments of its life as many
			     ///< others'.
	bool has_final_reading;
	uint64_t unsure_ns; ///< CPU time that no reading confirms, and that may have been stolen.
	uint64_t expected_samples; ///< Those that it would have drawn, had none been dropped.
	double dropped; ///< Periods of its running time that went to the kernel and left no sample.
};

struct hw_tracing {
	const struct hw_input *input;
	struct hw_warning_list *warnings;
	struct hw_histories *histories;
	struct hw_trace *traces; ///< By thread.
	size_t count;
};

/** Begins the histories, as hw_begin_histories does, and their traces. */
struct hw_tracing hw_begin_tracing(const struct hw_input *input, hw_samples samples,
				   struct hw_warning_list *warnings, struct hw_histories *ret);

/** A place that may take time whose total is known, but not its moment. */
struct hw_claim {
	uint64_t room_ns, given_ns; ///< Claims are sorted by their first member.
	size_t index;		    ///< Of the interval, or of the thread whose exit it is.
};

typedef HW_VEC(struct hw_claim) hw_claims;

/** Shares `total_ns` as equally as each claim's room allows. Returns what found no room. */
uint64_t hw_share_out(hw_claims *list, uint64_t total_ns);
