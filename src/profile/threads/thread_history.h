/**
 * @file What the first stage hands on: each thread's life, as clean intervals and its samples.
 *
 *               begin                                                         end
 *     intervals   | ready |    running    |   blocked   | ready |   running   |
 *     samples                x    x    x                           x     x
 *     catches                                  c
 *     joins                              [-----------------------]
 *
 * The intervals say when the thread was in each state, and lie end to end. A sample says where it
 * was while it ran, and a catch where it was while blocked. How the intervals were arrived at is
 * the estimator's business (estimator.h): later stages take them as true.
 *
 * Two kinds of time have no exact moment, and so are totals beside the intervals. Stolen time is
 * running time in which a hypervisor had the CPU. Extra time is CPU time for which the intervals
 * have no room. So a thread's CPU time is `running_ns - stolen_ns + extra_ns`.
 */
#pragma once
#include "profile/model/intervals.h"
#include "profile/model/spans.h"
#include "result/result.h"

typedef __typeof__(((struct hw_result *)0)->samples) hw_samples;

struct hw_join {
	uint64_t begin, end;
	uint32_t thread;
};

/** A stretch in which much of a thread's running time is known to have been stolen. */
struct hw_steal {
	uint64_t begin, end;
	uint64_t running_ns, stolen_ns;
};

typedef HW_VEC(struct hw_steal) hw_steals;

/** Its lists are in time order. */
struct hw_history {
	uint64_t begin, end;
	hw_intervals intervals; ///< Until hw_take_intervals. None has a wait or polls yet.
	hw_samples samples;	///< Until hw_take_samples.
	/** In one of several segments: a sample just outside the core, or one with no `period_ns`.
	 */
	struct hw_sample_row nearest;
	hw_ids catches, readings; ///< The result's.
	HW_VEC(struct hw_join) joins;
	hw_steals steals;
	hw_spans breaks; ///< Where it waited or woke another. Only if samples are far apart.
	uint64_t exited_at, joined_at; ///< 0 if it was not.
	uint64_t running_ns, stolen_ns, extra_ns;
	uint64_t period_ns;	 ///< The recording's, unless a finer clock sampled this thread.
	uint64_t period_samples; ///< Its samples, less any that only locate kernel time.
	uint64_t
		in_step_ns; ///< Running time that kept step with the sampling, and so has no place.
	uint32_t switches;  ///< In the segment's core.
	bool has_thinned_samples;
	bool extra_is_unrecorded; ///< `extra_ns` was used while the recorder saw nothing.
};

struct hw_histories {
	struct hw_history *of; ///< By the result's ids of threads.
	size_t count;
	uint64_t cpu_total_ns; ///< Pauses included.
	/** The lengths of waits this near to each other are guesses. 0 if all are measured. */
	uint64_t wait_resolution_ns;
	const struct hw_estimator *estimator;
	struct hw_trace *traces; ///< What the estimator keeps for itself, in one allocation.
};

/** Each thread's intervals, or its samples, for a stage that frees them as it goes. */
struct hw_activity *hw_take_intervals(struct hw_histories *histories);
hw_samples *hw_take_samples(struct hw_histories *histories);
/** Once both are taken. */
void hw_histories_deinit(struct hw_histories *histories);
