#include "profile/windows/estimator.h"

#include "base/text/phrases.h"
#include "profile/threads/quality_warnings.h"
#include "profile/windows/blocked_spans.h"
#include "profile/windows/queueing.h"

/** A sample stands for at most so many of its periods on either side. More is [unsampled]. */
enum { REACH_IN_PERIODS = 4 };

/** A call that was sampled may then turn out to have been waiting. */
static void drop_blocked_samples(hw_samples *samples, const hw_spans *blocked)
{
	size_t kept = 0;
	hw_vec_each(sample, samples)
		if (!hw_span_at(blocked, sample->time))
			samples->at[kept++] = *sample;
	samples->count = kept;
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
	for (size_t id = 0; id < ret->count; id++) {
		struct hw_history *history = &ret->of[id];
		drop_blocked_samples(&history->samples, &blocked[id]);
		history->switches = (uint32_t)blocked[id].count;
		history->running_ns = hw_running_ns(&history->intervals);
		ret->cpu_total_ns += history->running_ns;
		hw_vec_deinit(&waits[id]);
		hw_vec_deinit(&blocked[id]);
	}
}

static void warn_of_sampling(const struct hw_input *input, const struct hw_histories *histories,
			     const struct hw_threads *threads, struct hw_warning_list *warnings)
{
	struct hw_short_threads found = hw_find_short_threads(input, histories, threads);
	if (found.count && found.unsampled_ns >= found.all_ns / 10)
		hw_warn(warnings,
			"%s of the CPU time is [unsampled], in threads or processes that ran "
			"between two samples. Record with a higher --rate.",
			hw_percent((double)found.unsampled_ns, (double)found.all_ns).text);
}

/**
 * The running time at which one sample's share ends and the next one's begins. `cursor` is at the
 * first. Code changes at a wait between two long runs, if anywhere. Among brief runs any such rule
 * would favour the longer ones.
 */
static uint64_t border_between(const struct hw_sampled_thread *thread, struct hw_run_cursor cursor,
			       const struct hw_sample_point *first,
			       const struct hw_sample_point *next)
{
	uint64_t middle_ns = first->run_ns + (next->run_ns - first->run_ns) / 2;
	const struct hw_interval *wait = NULL;
	for (const struct hw_interval *at = cursor.at; at <= cursor.last && at->begin < next->time;
	     at++) {
		if (at->state == HW_BLOCKED && wait)
			return middle_ns;
		wait = at->state == HW_BLOCKED ? at : wait;
	}
	if (!wait)
		return middle_ns;
	uint64_t long_ns = 2 * thread->input->period_ns;
	for (const struct hw_interval *at = wait;
	     at > thread->intervals->at && at->begin + long_ns > wait->begin; at--)
		if (at[-1].state == HW_BLOCKED)
			return middle_ns;
	for (const struct hw_interval *at = wait; at < cursor.last && at->end < wait->end + long_ns;
	     at++)
		if (at[1].state == HW_BLOCKED)
			return middle_ns;
	return hw_run_ns_at(&cursor, wait->begin);
}

/** The recorder may be late, so a sample is worth the running time that is nearest to it. */
static void list_points(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	uint32_t unsampled = hw_known_pseudo_node(thread, HW_PSEUDO_UNSAMPLED);
	struct hw_run_cursor cursor = hw_first_run(thread->intervals), behind = cursor;
	uint64_t covered_ns = 0, running_ns = thread->history->running_ns;
	hw_vec_each(sample, thread->samples) {
		if (sample->time > cursor.last->end)
			break;
		struct hw_sample_point own = {sample->time,
					      .run_ns = hw_run_ns_at(&cursor, sample->time)};
		uint64_t until_ns = running_ns,
			 reach_ns = REACH_IN_PERIODS * (uint64_t)sample->period_ns;
		if (sample != hw_vec_last(thread->samples) && sample[1].time <= cursor.last->end) {
			struct hw_run_cursor ahead = cursor;
			struct hw_sample_point next = {
				sample[1].time, .run_ns = hw_run_ns_at(&ahead, sample[1].time)};
			until_ns = border_between(thread, cursor, &own, &next);
		}
		uint64_t from_ns = HW_MAX(covered_ns, own.run_ns - HW_MIN(reach_ns, own.run_ns));
		hw_add_stand_ins(thread, unsampled, &behind, covered_ns, from_ns, points);
		covered_ns = HW_MAX(HW_MIN(until_ns, own.run_ns + reach_ns), from_ns);
		hw_add_sample_point(thread, sample, own.run_ns, points);
		hw_vec_last(points)->weight = (double)HW_MAX(covered_ns - from_ns, 1) /
					      (double)thread->history->period_ns;
	}
	hw_add_stand_ins(thread, unsampled, &behind, covered_ns, running_ns, points);
}

const struct hw_estimator hw_windows_estimator = {trace_threads, warn_of_sampling, list_points};
