#include "profile/threads/quality_warnings.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "result/cut_stacks.h"

#include <inttypes.h>

struct hw_quality hw_judge_recording(const struct hw_input *input,
				     const struct hw_histories *histories,
				     const struct hw_threads *threads, struct hw_stores stores)
{
	const struct hw_result *result = input->result;
	size_t count = 0, cut = 0, thinned = 0, cut_by[HW_CUT_REASON_COUNT] = {0};
	HW_AUTO_FREE uint8_t *reasons = hw_cut_reasons(result);
	HW_AUTO_FREE bool *is_cut = hw_new_array(bool, result->stacks.count);
	for (size_t stack = 0; stack < result->stacks.count; stack++)
		is_cut[stack] = stores.calls->nodes.at[stores.calls->node_of_stack[stack]].is_cut;
	for (uint32_t thread = 0; thread < threads->all.count; thread++) {
		hw_vec_each(sample, &histories->of[thread].samples) {
			if (sample->source == HW_SAMPLED_PAUSED ||
			    !hw_is_active_at(&threads->all.at[thread], sample->time,
					     input->elapsed_ns))
				continue;
			bool is_whole = sample->source != HW_SAMPLED_THINNED;
			count += is_whole;
			thinned += !is_whole;
			cut += is_whole && is_cut[sample->stack];
			cut_by[reasons[sample->stack]] += is_whole && is_cut[sample->stack];
		}
	}
	double complete_stacks = cut ? 1 - (double)cut / (double)count : 1;
	if (complete_stacks < 0.95)
		hw_warn(stores.warnings,
			"%.0f%% of the stacks could not be followed to their start. They are "
			"under [cut stack]: self times hold, but callers lack that time.%s",
			100 * (1 - complete_stacks), hw_explain_cuts(cut_by));
	if (input->lost)
		hw_warn(stores.warnings,
			"%" PRIu64 " records were lost, and their time is [unrecorded]. Record "
			"with a lower --rate.",
			input->lost);
	if (thinned)
		hw_warn(stores.warnings,
			"hotwait got too little CPU time to keep up, and left out %s of the "
			"samples. Their time goes to the same thread's nearest sample, or is "
			"[unrecorded].",
			hw_percent((double)thinned, (double)(thinned + count)).text);
	if (result->truncated)
		hw_warn(stores.warnings, "The file %s. This covers its first %.2f s.",
			result->is_being_recorded ? "is still being recorded"
			: result->is_damaged	  ? "is damaged"
						  : "ends early",
			hw_seconds(input->elapsed_ns));
	return (struct hw_quality){count, complete_stacks};
}

struct hw_short_threads hw_find_short_threads(const struct hw_input *input,
					      const struct hw_histories *histories,
					      const struct hw_threads *threads)
{
	struct hw_short_threads found = {0};
	for (size_t id = 0; id < histories->count; id++) {
		uint64_t running_ns = histories->of[id].running_ns;
		found.all_ns += running_ns;
		if (running_ns >= HW_FEW_PERIODS * input->period_ns ||
		    histories->of[id].period_ns < input->period_ns ||
		    !threads->all.at[id].active->count)
			continue;
		found.count++;
		found.running_ns += running_ns;
		found.unsampled_ns += histories->of[id].samples.count ? 0 : running_ns;
	}
	bool matters =
		found.count >= 2 && found.running_ns >= HW_MAX(10 * HW_MS, found.all_ns / 10);
	return matters ? found : (struct hw_short_threads){0};
}
