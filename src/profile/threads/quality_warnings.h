/**
 * @file Judges how far a recording can be trusted, and warns of what it lacks. The counts come
 * apart from the warnings, since those of a long run are added up over its segments.
 */
#pragma once
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/threads/thread_history.h"

/** Of the samples outside pauses. */
struct hw_quality {
	uint64_t sample_count; ///< With a stack of their own.
	uint64_t thinned, cut;
	size_t cut_by[HW_CUT_REASON_COUNT];
};

struct hw_quality hw_count_samples(const struct hw_input *input,
				   const struct hw_histories *histories,
				   const struct hw_threads *threads, const struct hw_calls *calls);
void hw_add_quality(struct hw_quality *sum, const struct hw_quality *more);
void hw_warn_of_quality(const struct hw_input *input, const struct hw_quality *quality,
			struct hw_warning_list *warnings);

/** From 0 to 1. */
static inline double hw_complete_stacks(const struct hw_quality *quality)
{
	return quality->cut ? 1 - (double)quality->cut / (double)quality->sample_count : 1;
}

/** How well one thread was sampled. */
struct hw_sampled_time {
	uint64_t running_ns, sampled_ns, in_step_ns;
	bool has_samples, has_finer_clock;
};

/** By thread, within the segment's core. The histories have their intervals. The caller frees it.
 */
struct hw_sampled_time *hw_measure_sampled_time(const struct hw_input *input,
						const struct hw_histories *histories);
void hw_add_sampled_time(struct hw_sampled_time *sum, const struct hw_sampled_time *more);

/** Threads that ran for too few periods to be sampled well. Each estimator has its warning. */
struct hw_short_threads {
	size_t count; ///< 0 if they matter too little for a warning.
	uint64_t running_ns, unsampled_ns;
	uint64_t all_ns; ///< The running time of all threads.
};

enum { HW_FEW_PERIODS = 10 };

struct hw_short_threads hw_find_short_threads(const struct hw_input *input,
					      const struct hw_sampled_time *times,
					      const hw_thread_list *threads);
