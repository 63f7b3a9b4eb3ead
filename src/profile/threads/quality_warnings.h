/** @file Judges how far a recording can be trusted, and warns of what it lacks. */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/threads/thread_history.h"

struct hw_quality {
	uint64_t sample_count;	///< With a stack of their own, outside pauses.
	double complete_stacks; ///< Of those, from 0 to 1.
};

struct hw_quality hw_judge_recording(const struct hw_input *input,
				     const struct hw_histories *histories,
				     const struct hw_threads *threads, struct hw_stores stores);

/** Threads that ran for too few periods to be sampled well. Each estimator has its warning. */
struct hw_short_threads {
	size_t count; ///< 0 if they matter too little for a warning.
	uint64_t running_ns, unsampled_ns;
	uint64_t all_ns; ///< The running time of all threads.
};

enum { HW_FEW_PERIODS = 10 };

struct hw_short_threads hw_find_short_threads(const struct hw_input *input,
					      const struct hw_histories *histories,
					      const struct hw_threads *threads);
