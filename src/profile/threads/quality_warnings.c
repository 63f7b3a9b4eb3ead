/** @file Judges how far a recording can be trusted, and warns of what it lacks. */
#include "base/clock.h"
#include "base/text/phrases.h"
#include "profile/threads/thread_history.h"
#include "result/cut_stacks.h"

#include <inttypes.h>
#include <math.h>

void hw_judge_recording(struct hw_profile *profile, const struct hw_history *histories)
{
	struct hw_result *result = &profile->result;
	size_t count = 0, cut = 0, thinned = 0, cut_by[HW_CUT_REASON_COUNT] = {0};
	HW_AUTO_FREE uint8_t *reasons = hw_cut_reasons(result);
	HW_AUTO_FREE bool *is_cut = hw_new_array(bool, result->stacks.count);
	for (size_t stack = 0; stack < result->stacks.count; stack++)
		is_cut[stack] = profile->calls.nodes.at[profile->calls.node_of_stack[stack]].is_cut;
	for (uint32_t thread = 0; thread < profile->threads.count; thread++) {
		hw_vec_each(sample, &histories[thread].samples) {
			if (sample->source == HW_SAMPLED_PAUSED ||
			    !hw_is_active_at(profile, thread, sample->time))
				continue;
			bool is_whole = sample->source != HW_SAMPLED_THINNED;
			count += is_whole;
			thinned += !is_whole;
			cut += is_whole && is_cut[sample->stack];
			cut_by[reasons[sample->stack]] += is_whole && is_cut[sample->stack];
		}
	}
	profile->sample_count = count;
	profile->complete_stacks = cut ? 1 - (double)cut / (double)profile->sample_count : 1;
	if (profile->complete_stacks < 0.95)
		hw_warn(&profile->warnings,
			"%.0f%% of the stacks could not be followed to their start. They are "
			"under [cut stack]: self times hold, but callers lack that time.%s",
			100 * (1 - profile->complete_stacks), hw_explain_cuts(cut_by));
	if (profile->lost)
		hw_warn(&profile->warnings,
			"%" PRIu64 " records were lost, and their time is [unrecorded]. Record "
			"with a lower --rate.",
			profile->lost);
	if (thinned)
		hw_warn(&profile->warnings,
			"hotwait got too little CPU time to keep up, and left out %s of the "
			"samples. Their time goes to the same thread's nearest sample, or is "
			"[unrecorded].",
			hw_percent((double)thinned, (double)(thinned + count)).text);
	if (result->truncated)
		hw_warn(&profile->warnings,
			"The file ends early, is damaged or is still being recorded. This "
			"covers its first %.2f s.",
			hw_seconds(profile->elapsed_ns));
}

/** Every thread's timer starts with it, so short ones are all sampled at the same moments. */
static void warn_of_short_threads(struct hw_profile *profile, const struct hw_history *histories)
{
	enum { FEW_PERIODS = 10, PERIODS_WANTED = 20 };
	size_t count = 0;
	uint64_t total_ns = 0, unsampled_ns = 0, all_ns = 0;
	for (size_t id = 0; id < profile->threads.count; id++) {
		uint64_t running_ns = hw_running_ns(&histories[id].intervals);
		bool is_short = running_ns < FEW_PERIODS * profile->period_ns &&
				profile->threads.at[id].active->count;
		count += is_short;
		total_ns += is_short ? running_ns : 0;
		unsampled_ns += is_short && !histories[id].samples.count ? running_ns : 0;
		all_ns += running_ns;
	}
	if (count < 2 || total_ns < 10 * HW_MS || total_ns < all_ns / 10)
		return;
	// The timer's samples fall at any moment of a thread's life.
	if (hw_has_estimated_states(profile)) {
		if (unsampled_ns >= all_ns / 10)
			hw_warn(&profile->warnings,
				"%s of the CPU time is [unsampled], in threads or processes "
				"that ran between two ticks of the timer. Perf events can "
				"sample faster.",
				hw_percent((double)unsampled_ns, (double)all_ns).text);
		return;
	}
	double rate = PERIODS_WANTED * (double)count / hw_seconds(total_ns);
	double step = pow(10, floor(log10(rate)));
	hw_warn(&profile->warnings,
		"%s of the CPU time is in %zu threads or processes that each ran for under "
		"%d sampling periods. Their totals hold, but within them time is "
		"[unsampled] or may be on the wrong function. Record with --rate %.0f.",
		hw_percent((double)total_ns, (double)all_ns).text, count, FEW_PERIODS,
		fmin(ceil(rate / step) * step, HW_HIGHEST_RATE));
}

static void warn_of_threads_without_timer(struct hw_profile *profile,
					  const struct hw_history *histories)
{
	enum { MANY_PERIODS = 10, SHORTFALL = 4 };
	uint64_t missed_ns = 0;
	for (size_t id = 0; id < profile->threads.count; id++) {
		uint64_t running_ns = hw_running_ns(&histories[id].intervals), sampled_ns = 0;
		hw_vec_each(sample, &histories[id].samples)
			sampled_ns += sample->period_ns;
		if (running_ns >= MANY_PERIODS * profile->period_ns &&
		    running_ns / SHORTFALL > sampled_ns)
			missed_ns += running_ns - sampled_ns;
	}
	if (missed_ns)
		hw_warn(&profile->warnings,
			"%s of CPU time is [unsampled], where the timer did not fire. Only "
			"perf events can sample a static program, one with a cleared "
			"environment, one that was running already, or a thread that runs "
			"only between the kernel's ticks.",
			hw_duration_ns((double)missed_ns).text);
}

void hw_judge_sampling(struct hw_profile *profile, const struct hw_history *histories)
{
	warn_of_short_threads(profile, histories);
	if (hw_has_estimated_states(profile))
		warn_of_threads_without_timer(profile, histories);
}
