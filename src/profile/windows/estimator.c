#include "profile/windows/estimator.h"

#include "base/text/phrases.h"
#include "profile/windows/blocked_spans.h"
#include "profile/windows/nearest_points.h"
#include "profile/windows/queueing.h"

/** A call that was sampled may then turn out to have been waiting. */
static void drop_blocked_samples(hw_samples *samples, const hw_spans *blocked)
{
	size_t kept = 0;
	hw_vec_each(sample, samples)
		if (!hw_span_at(blocked, sample->time))
			samples->at[kept++] = *sample;
	samples->count = kept;
}

/** A 32-bit process leaves the recording at once, and has one reading of all its CPU time. */
static void add_unrecorded_cpu(const struct hw_result *result, struct hw_histories *histories)
{
	hw_vec_each(event, &result->events) {
		struct hw_history *history = &histories->of[event->thread];
		if (event->kind != HW_EVENT_ESCAPE || !history->readings.count || history->extra_ns)
			continue;
		history->extra_ns = result->readings.at[*hw_vec_last(&history->readings)].cpu_ns;
		history->extra_is_unrecorded = true;
		histories->cpu_total_ns += history->extra_ns;
	}
}

static void trace_threads(const struct hw_input *input, hw_samples samples,
			  struct hw_warning_list *warnings, struct hw_histories *ret)
{
	hw_begin_histories(input, samples, ret);
	ret->estimator = &hw_windows_estimator;
	ret->wait_resolution_ns = input->period_ns;
	HW_AUTO_FREE hw_spans *waits = hw_list_known_waits(input->result);
	HW_AUTO_FREE hw_spans *blocked = hw_new_array(hw_spans, ret->count);
	for (size_t id = 0; id < ret->count; id++)
		hw_find_blocked_spans(input->result, &ret->of[id],
				      input->result->threads.at[id].creator != HW_NONE, &waits[id],
				      &blocked[id]);
	hw_lay_out_states(input, blocked, ret);
	hw_list_breaks(input, blocked, ret);
	add_unrecorded_cpu(input->result, ret);
	for (size_t id = 0; id < ret->count; id++) {
		struct hw_history *history = &ret->of[id];
		drop_blocked_samples(&history->samples, &blocked[id]);
		hw_vec_each(span, &blocked[id])
			history->switches += hw_is_in_core(&input->segment, span->begin);
		history->running_ns = hw_running_ns(&history->intervals);
		ret->cpu_total_ns += history->running_ns;
		hw_vec_deinit(&waits[id]);
		hw_vec_deinit(&blocked[id]);
	}
}

static void warn_of_sampling(const struct hw_input *input, const struct hw_sampled_time *times,
			     const hw_thread_list *threads, struct hw_warning_list *warnings)
{
	struct hw_short_threads found = hw_find_short_threads(input, times, threads);
	if (found.count && found.unsampled_ns >= found.all_ns / 10)
		hw_warn(warnings,
			"%s of the CPU time is [unsampled], in threads or processes that ran "
			"between two samples. Record with a higher --rate.",
			hw_percent((double)found.unsampled_ns, (double)found.all_ns).text);
}

const struct hw_estimator hw_windows_estimator = {trace_threads, warn_of_sampling,
						  hw_list_nearest_points};
