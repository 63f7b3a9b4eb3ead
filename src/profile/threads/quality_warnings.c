#include "profile/threads/quality_warnings.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "result/cut_stacks.h"

#include <inttypes.h>

struct hw_quality hw_count_samples(const struct hw_input *input,
				   const struct hw_histories *histories,
				   const struct hw_threads *threads, const struct hw_calls *calls)
{
	const struct hw_result *result = input->result;
	struct hw_quality quality = {0};
	HW_AUTO_FREE uint8_t *reasons = hw_cut_reasons(result);
	HW_AUTO_FREE bool *is_cut = hw_new_array(bool, result->stacks.count);
	for (size_t stack = 0; stack < result->stacks.count; stack++)
		is_cut[stack] = calls->nodes.at[calls->node_of_stack[stack]].is_cut;
	for (uint32_t thread = 0; thread < threads->all.count; thread++) {
		hw_vec_each(sample, &histories->of[thread].samples) {
			if (sample->source == HW_SAMPLED_PAUSED ||
			    !hw_is_active_at(&threads->all.at[thread], sample->time,
					     input->elapsed_ns))
				continue;
			bool is_whole = sample->source != HW_SAMPLED_THINNED;
			quality.sample_count += is_whole;
			quality.thinned += !is_whole;
			quality.cut += is_whole && is_cut[sample->stack];
			quality.cut_by[reasons[sample->stack]] += is_whole && is_cut[sample->stack];
		}
	}
	return quality;
}

void hw_add_quality(struct hw_quality *sum, const struct hw_quality *more)
{
	sum->sample_count += more->sample_count;
	sum->thinned += more->thinned;
	sum->cut += more->cut;
	for (size_t reason = 0; reason < HW_CUT_REASON_COUNT; reason++)
		sum->cut_by[reason] += more->cut_by[reason];
}

void hw_warn_of_quality(const struct hw_input *input, const struct hw_quality *quality,
			struct hw_warning_list *warnings)
{
	const struct hw_result *result = input->result;
	double complete_stacks = hw_complete_stacks(quality);
	if (complete_stacks < 0.95)
		hw_warn(warnings,
			"%.0f%% of the stacks could not be followed to their start. They are "
			"under [cut stack]: self times hold, but callers lack that time.%s",
			100 * (1 - complete_stacks), hw_explain_cuts(quality->cut_by));
	if (input->lost)
		hw_warn(warnings,
			"%" PRIu64 " records were lost, and their time is [unrecorded]. Record "
			"with a lower --rate.",
			input->lost);
	if (quality->thinned)
		hw_warn(warnings,
			"hotwait got too little CPU time to keep up, and left out %s of the "
			"samples. Their time goes to the same thread's nearest sample, or is "
			"[unrecorded].",
			hw_percent((double)quality->thinned,
				   (double)(quality->thinned + quality->sample_count))
				.text);
	if (result->truncated)
		hw_warn(warnings, "The file %s. This covers its first %.2f s.",
			result->is_being_recorded ? "is still being recorded"
			: result->is_damaged	  ? "is damaged"
						  : "ends early",
			hw_seconds(input->elapsed_ns));
}

struct hw_sampled_time *hw_measure_sampled_time(const struct hw_input *input,
						const struct hw_histories *histories)
{
	struct hw_sampled_time *times = hw_new_array(struct hw_sampled_time, histories->count);
	for (size_t id = 0; id < histories->count; id++) {
		const struct hw_history *history = &histories->of[id];
		struct hw_sampled_time *own = &times[id];
		hw_vec_each(interval, &history->intervals)
			if (interval->state == HW_RUNNING)
				own->running_ns += hw_ns_in_core(&input->segment, interval->begin,
								 interval->end);
		hw_vec_each_far(sample, &history->samples) {
			bool counts = hw_is_in_core(&input->segment, sample->time);
			own->sampled_ns += counts ? sample->period_ns : 0;
			own->has_samples |= counts;
		}
		own->has_finer_clock = history->period_ns < input->period_ns;
		if (history->in_step_ns)
			own->in_step_ns =
				(uint64_t)((double)history->in_step_ns * (double)own->running_ns /
					   (double)history->running_ns);
	}
	return times;
}

void hw_add_sampled_time(struct hw_sampled_time *sum, const struct hw_sampled_time *more)
{
	sum->running_ns += more->running_ns;
	sum->sampled_ns += more->sampled_ns;
	sum->in_step_ns += more->in_step_ns;
	sum->has_samples |= more->has_samples;
	sum->has_finer_clock |= more->has_finer_clock;
}

struct hw_short_threads hw_find_short_threads(const struct hw_input *input,
					      const struct hw_sampled_time *times,
					      const hw_thread_list *threads)
{
	struct hw_short_threads found = {0};
	for (size_t id = 0; id < threads->count; id++) {
		const struct hw_thread *thread = &threads->at[id];
		uint64_t running_ns = times[id].running_ns;
		found.all_ns += running_ns;
		// Of a thread that lives beyond the part that is read, the rest is unknown.
		bool is_within = hw_ns_in_core(&input->segment, thread->begin, thread->end) ==
				 thread->end - thread->begin;
		if (running_ns >= HW_FEW_PERIODS * input->period_ns || times[id].has_finer_clock ||
		    !thread->active->count || !is_within)
			continue;
		found.count++;
		found.running_ns += running_ns;
		found.unsampled_ns += times[id].has_samples ? 0 : running_ns;
	}
	bool matters =
		found.count >= 2 && found.running_ns >= HW_MAX(10 * HW_MS, found.all_ns / 10);
	return matters ? found : (struct hw_short_threads){0};
}
