/**
 * @file All that the stages know of a way of recording. Each estimator corrects its own quirks, so
 * that no other code asks which one made a result. They are in linux/perf, linux/timer and windows.
 */
#pragma once
#include "profile/threads/quality_warnings.h"
#include "profile/threads/sample_points.h"

struct hw_estimator {
	/** The first stage. It takes `samples`, and frees them as it sorts them by thread. */
	void (*trace)(const struct hw_input *input, hw_samples samples,
		      struct hw_warning_list *warnings, struct hw_histories *ret);
	/** Says what this way of sampling has missed or misread. `times` are by thread. */
	void (*warn_of_sampling)(const struct hw_input *input, const struct hw_sampled_time *times,
				 const hw_thread_list *threads, struct hw_warning_list *warnings);
	/**
	 * Appends one thread's weighted samples in time order, with stand-ins for those that it
	 * missed. They are large, so weighing asks as it goes, for several threads at once.
	 */
	void (*list_points)(const struct hw_sampled_thread *thread, hw_sample_points *ret);
};
