#include "profile/linux/timer/estimator.h"

#include "base/text/phrases.h"
#include "profile/linux/cpu_total.h"
#include "profile/linux/timer/estimated_states.h"
#include "profile/linux/timer/paced_samples.h"

/** How often the recorder reads /proc. Of the waits between two readings, only the sum is known. */
#define BETWEEN_READINGS_NS (5 * HW_MS)

/**
 * A process is taken apart after its last exit, until its parent hears of it. Without switch
 * records, the last thread may seem to be one that was ended in a wait. The time is then main's.
 */
static void add_teardown(const struct hw_tracing *tracing, size_t last)
{
	const struct hw_result *result = tracing->input->result;
	const struct hw_history *histories = tracing->histories->of;
	uint32_t process = result->threads.at[last].process;
	size_t runner = last;
	if (hw_vec_last(&histories[last].intervals)->state != HW_RUNNING)
		for (size_t id = 0; id < tracing->count; id++)
			if (result->threads.at[id].process == process &&
			    result->threads.at[id].tid == result->processes.at[process].pid &&
			    histories[id].end + HW_MAX_TICK_NS > histories[last].end)
				runner = id;
	hw_run_on_until(&tracing->traces[runner],
			HW_MIN(tracing->traces[last].reaped_at, tracing->input->elapsed_ns));
}

static void trace_threads(const struct hw_input *input, hw_samples samples,
			  struct hw_warning_list *warnings, struct hw_histories *ret)
{
	struct hw_tracing tracing = hw_begin_tracing(input, samples, warnings, ret);
	ret->estimator = &hw_timer_estimator;
	ret->wait_resolution_ns = BETWEEN_READINGS_NS;
	hw_estimate_states(&tracing);
	for (size_t id = 0; id < tracing.count; id++)
		if (tracing.traces[id].reaped_at && !tracing.traces[id].reaped_late)
			add_teardown(&tracing, id);
	hw_fit_to_cpu_total(&tracing);
	hw_judge_steps(&tracing);
}

/** The text of the recorder's finding about the thread's process, or HW_NONE. */
static uint32_t why_no_timer(const struct hw_result *result, size_t thread)
{
	uint32_t pid = result->processes.at[result->threads.at[thread].process].pid, why = HW_NONE;
	hw_vec_each(fact, &result->facts)
		if (fact->key == HW_FACT_WHY_NO_TIMER && (!fact->number || fact->number == pid))
			why = fact->text;
	return why;
}

static void warn_of_threads_without_timer(const struct hw_input *input,
					  struct hw_warning_list *warnings,
					  const struct hw_sampled_time *times,
					  const hw_thread_list *threads)
{
	// Chance seldom leaves a thread of 10 periods with samples for under a quarter of them.
	enum { MANY_PERIODS = 10, SHORTFALL = 4 };
	hw_cleanup(hw_map_deinit) struct hw_map by_cause = {0};
	HW_AUTO_VEC(struct {
		uint64_t ns;
		uint32_t cause;
	})
	missed = {0};
	for (size_t id = 0; id < threads->count; id++) {
		uint64_t running_ns = times[id].running_ns, sampled_ns = times[id].sampled_ns;
		if (threads->at[id].only_polls || running_ns < MANY_PERIODS * input->period_ns ||
		    running_ns / SHORTFALL <= sampled_ns)
			continue;
		uint32_t cause = why_no_timer(input->result, id),
			 index = hw_map_number(&by_cause, cause);
		hw_vec_extend(&missed, (size_t)index + 1, 0);
		missed.at[index].cause = cause;
		missed.at[index].ns += running_ns - sampled_ns;
	}
	hw_vec_each(part, &missed)
		hw_warn(warnings,
			"%s of CPU time is [unsampled], where %s. Perf events would sample it.",
			hw_duration_ns((double)part->ns).text,
			part->cause == HW_NONE ? "the timer did not fire"
					       : hw_result_text(input->result, part->cause));
}

static void warn_of_step(const struct hw_sampled_time *times, size_t count,
			 struct hw_warning_list *warnings)
{
	uint64_t in_step_ns = 0, all_ns = 0;
	for (size_t id = 0; id < count; id++) {
		in_step_ns += times[id].in_step_ns;
		all_ns += times[id].running_ns;
	}
	if (in_step_ns > all_ns / 10)
		hw_warn(warnings,
			"Up to %s of the CPU time is [unsampled], in threads that wake in step "
			"with "
			"the timer, which would always find them in one place. Perf events do not "
			"keep step.",
			hw_percent((double)in_step_ns, (double)all_ns).text);
}

static void warn_of_sampling(const struct hw_input *input, const struct hw_sampled_time *times,
			     const hw_thread_list *threads, struct hw_warning_list *warnings)
{
	// Ticks fall at any moment of a thread's life, so short threads are missed but not misread.
	struct hw_short_threads found = hw_find_short_threads(input, times, threads);
	if (found.count && found.unsampled_ns >= found.all_ns / 10)
		hw_warn(warnings,
			"%s of the CPU time is [unsampled], in threads or processes "
			"that ran between two ticks of the timer. Perf events can "
			"sample faster.",
			hw_percent((double)found.unsampled_ns, (double)found.all_ns).text);
	warn_of_threads_without_timer(input, warnings, times, threads);
	warn_of_step(times, threads->count, warnings);
}

/** Whether the thread ran for nearly all the time from the previous sample to this one. */
static bool ran_through(const hw_sample_points *points, const struct hw_sample_point *point)
{
	return point > points->at && point[-1].sample != HW_NONE &&
	       (point->run_ns - point[-1].run_ns) * 8 > (point->time - point[-1].time) * 7;
}

/**
 * Code that runs in brief bursts draws too many ticks or too few, by chance or by keeping step with
 * them. That error must stay with its own samples, so the others are worth just what they span.
 */
static void fit_samples(hw_sample_points *points, uint64_t running_ns, double period_ns)
{
	double left = (double)running_ns / period_ns, in_bursts = 0;
	hw_vec_each(point, points) {
		if (point->sample != HW_NONE && !ran_through(points, point)) {
			in_bursts += point->weight;
			continue;
		}
		if (point->sample != HW_NONE)
			point->weight = (double)(point->run_ns - point[-1].run_ns) / period_ns;
		left -= point->weight;
	}
	hw_vec_each(point, points)
		if (left > 0 && point->sample != HW_NONE && !ran_through(points, point))
			point->weight *= left / in_bursts;
}

/** The timer fires at ticks, and not once a period, so only a long gap says that it was off. */
static void list_points(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	const struct hw_result *result = thread->input->result;
	const struct hw_trace *trace = &thread->traces[thread->id];
	uint32_t unsampled = hw_known_pseudo_node(thread, HW_PSEUDO_UNSAMPLED);
	struct hw_run_cursor cursor = hw_first_run(thread->intervals), behind = cursor;
	uint64_t covered_ns = 0, running_ns = thread->history->running_ns;
	uint64_t own_ns = running_ns - HW_MIN(trace->widened_ns, running_ns);
	size_t next_reading = 0;
	for (size_t i = 0; i <= thread->samples->count; i++) {
		const struct hw_sample_row *sample =
			i < thread->samples->count ? &thread->samples->at[i] : NULL;
		sample = sample && sample->time <= cursor.last->end ? sample : NULL;
		for (; next_reading < thread->history->readings.count; next_reading++) {
			const struct hw_reading_row *reading =
				&result->readings.at[thread->history->readings.at[next_reading]];
			if (sample && reading->time > sample->time)
				break;
			if (reading->kind != HW_READ_AT_TIMER_START)
				continue;
			uint64_t started_ns = hw_run_ns_at(&cursor, reading->time);
			hw_add_stand_ins(
				thread,
				hw_calls_known_child(thread->calls, HW_NONE, HW_PSEUDO_UNSAMPLED),
				&behind, covered_ns, started_ns, points);
			covered_ns = started_ns;
		}
		uint64_t run_ns = sample ? hw_run_ns_at(&cursor, sample->time) : own_ns;
		uint64_t gap_end_ns = run_ns - HW_MIN(sample ? sample->period_ns : 0, run_ns);
		if (gap_end_ns > covered_ns + HW_LONGEST_SILENCE * thread->input->period_ns ||
		    !thread->samples->count)
			hw_add_stand_ins(thread, unsampled, &behind, covered_ns, gap_end_ns,
					 points);
		if (!sample)
			break;
		hw_add_sample_point(thread, sample, covered_ns = run_ns, points);
	}
	hw_add_stand_ins(thread, hw_calls_known_child(thread->calls, HW_NONE, HW_PSEUDO_KERNEL),
			 &behind, own_ns, running_ns, points);
	fit_samples(points, running_ns, (double)thread->input->period_ns);
	hw_unplace_paced_samples(thread, points);
}

const struct hw_estimator hw_timer_estimator = {trace_threads, warn_of_sampling, list_points};
