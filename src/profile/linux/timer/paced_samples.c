#include "profile/linux/timer/paced_samples.h"

#include <math.h>

/**
 * A sample has the thread's exact CPU time, and so has a reading that found it blocked. If no other
 * wait came between the two, they say when it woke. Returns how many waits were read so.
 */
static size_t list_known_bursts(const struct hw_input *input, const struct hw_history *history,
				hw_bursts *ret)
{
	const struct hw_reading_row *blocked = NULL;
	size_t watched = 0;
	hw_vec_each(id, &history->readings) {
		const struct hw_reading_row *reading = &input->result->readings.at[*id];
		if (reading->kind == HW_READ_BLOCKED) {
			watched += !blocked || blocked->waits != reading->waits;
			blocked = reading;
		} else if (reading->kind == HW_READ_RUNNING && blocked) {
			uint64_t ran_ns = reading->cpu_ns - blocked->cpu_ns;
			if (reading->waits == blocked->waits && ran_ns <= reading->time)
				hw_vec_push(ret, (struct hw_burst){reading->time - ran_ns,
								   .running_ns = input->period_ns});
			blocked = NULL;
		}
	}
	return watched;
}

/** The runtime times the calls that block, which gives far more wake-ups than the readings do. */
static void list_timed_bursts(const struct hw_input *input, const struct hw_history *history,
			      const hw_bursts *brief, hw_bursts *ret)
{
	hw_vec_each(id, &history->catches) {
		const struct hw_catch_row *call = &input->result->catches.at[*id];
		uint64_t end = call->time + call->ns;
		const struct hw_burst *burst = call->ns ? hw_burst_at(brief, end) : NULL;
		if (burst)
			hw_vec_push(ret, (struct hw_burst){end, .running_ns = burst->running_ns});
	}
}

static void judge_wake_ups(const struct hw_input *input, struct hw_trace *trace)
{
	HW_AUTO_FREE hw_bursts brief = {0};
	HW_AUTO_FREE hw_bursts known = {0};
	uint64_t running_ns = hw_list_brief_bursts(input, &trace->history->intervals, &brief);
	if (!brief.count)
		return;
	size_t watched = list_known_bursts(input, trace->history, &known);
	trace->share_in_step = hw_share_in_step(input, &known, watched, running_ns / brief.count);
	known.count = 0;
	list_timed_bursts(input, trace->history, &brief, &known);
	uint64_t timed_ns = 0;
	hw_vec_each(burst, &known)
		timed_ns += burst->running_ns;
	if (timed_ns > running_ns / 2)
		trace->share_in_step =
			fmax(trace->share_in_step, hw_share_in_step(input, &known, known.count,
								    running_ns / brief.count));
	trace->history->in_step_ns = (uint64_t)(trace->share_in_step * (double)running_ns);
}

/** A loop may also start a thread for each turn. `family` is such threads, in time order. */
static void judge_starts(const struct hw_tracing *tracing, const struct hw_keyed_id *family,
			 size_t count)
{
	HW_AUTO_FREE hw_bursts lives = {0};
	uint64_t running_ns = 0;
	for (size_t i = 0; i < count; i++) {
		const struct hw_history *history = &tracing->histories->of[family[i].id];
		hw_vec_push(&lives,
			    (struct hw_burst){history->begin, .running_ns = history->running_ns});
		running_ns += history->running_ns;
	}
	if (!count || hw_share_in_step(tracing->input, &lives, count, running_ns / count) < 1)
		return;
	for (size_t i = 0; i < count; i++) {
		struct hw_trace *trace = &tracing->traces[family[i].id];
		trace->starts_in_step = true;
		trace->share_in_step = 1;
		trace->history->in_step_ns = trace->history->running_ns;
	}
}

void hw_judge_steps(const struct hw_tracing *tracing)
{
	HW_AUTO_FREE hw_keyed_ids brief = {0}; // By start function.
	uint64_t longest_ns = hw_longest_burst_ns(tracing->input);
	for (uint32_t id = 0; id < tracing->count; id++) {
		judge_wake_ups(tracing->input, &tracing->traces[id]);
		uint32_t start = tracing->input->result->threads.at[id].location;
		if (start != HW_NONE && tracing->histories->of[id].running_ns < longest_ns)
			hw_vec_push(&brief, (struct hw_keyed_id){start, id});
	}
	hw_sort_by_key(&brief);
	for (size_t first = 0, end; first < brief.count; first = end) {
		end = hw_vec_rank(&brief, key, brief.at[first].key);
		judge_starts(tracing, &brief.at[first], end - first);
	}
}

/** Two ticks in one function, with no wait between them, vouch for that time. */
static bool is_in_doubt(const struct hw_sampled_thread *thread, const hw_bursts *brief,
			const hw_sample_points *points, const struct hw_sample_point *point)
{
	const struct hw_burst *burst =
		point->sample == HW_NONE ? NULL : hw_burst_at(brief, point->time);
	return burst && !(point > points->at && point[-1].sample != HW_NONE &&
			  point[-1].time >= burst->begin &&
			  hw_asking_function(thread->calls, point[-1].node) ==
				  hw_asking_function(thread->calls, point->node));
}

/** A loop that the ticks mostly miss draws too few to show its step, and all near one end. */
static double share_missed(const struct hw_sampled_thread *thread, const hw_sample_points *points,
			   const hw_ids *doubted)
{
	double drawn = 0, given = 0;
	hw_vec_each(id, doubted) {
		drawn += (double)thread->samples->at[points->at[*id].sample].period_ns;
		given += points->at[*id].weight * (double)thread->input->period_ns;
	}
	return given > drawn * (1.3 + 4 / sqrt((double)doubted->count)) ? 1 - drawn / given : 0;
}

/**
 * However unevenly the ticks fall, no other function can hide if they have found the same one in
 * every part of the bursts. Only a timed call says well enough when a burst began.
 */
static bool is_one_function_throughout(const struct hw_sampled_thread *thread,
				       const hw_bursts *brief, const hw_sample_points *points,
				       const hw_ids *doubted)
{
	enum { PARTS = 8, MOST_STRAYS_IN = 50 };
	HW_AUTO_FREE hw_bursts timed = {0};
	list_timed_bursts(thread->input, thread->history, brief, &timed);
	uint32_t function =
		hw_asking_function(thread->calls, points->at[doubted->at[doubted->count / 2]].node);
	size_t strays = 0;
	unsigned seen = 0;
	hw_vec_each(id, doubted) {
		const struct hw_sample_point *point = &points->at[*id];
		size_t rank = hw_vec_rank(&timed, begin, point->time);
		const struct hw_burst *burst = rank ? &timed.at[rank - 1] : NULL;
		if (hw_asking_function(thread->calls, point->node) != function)
			strays++;
		else if (burst && point->time - burst->begin < burst->running_ns)
			seen |= 1U << (point->time - burst->begin) * PARTS / burst->running_ns;
	}
	return seen == (1U << PARTS) - 1 && strays * MOST_STRAYS_IN <= doubted->count;
}

/** The ticks may fall in the loop's waits for many turns on end, which are like any others. */
static void fill_silences(const struct hw_sampled_thread *thread, const hw_bursts *brief,
			  hw_sample_points *points, const hw_ids *doubted)
{
	uint32_t unsampled = hw_known_pseudo_node(thread, HW_PSEUDO_UNSAMPLED);
	for (const uint32_t *id = doubted->at; id < hw_vec_last(doubted); id++) {
		for (struct hw_sample_point *point = &points->at[*id + 1]; point->sample == HW_NONE;
		     point++) {
			if (point->node == unsampled && hw_burst_at(brief, point->time)) {
				point->node = points->at[*id].node;
				point->lender = points->at[*id].lender;
			}
		}
	}
}

void hw_unplace_paced_samples(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	HW_AUTO_FREE hw_bursts brief = {0};
	HW_AUTO_FREE hw_ids doubted = {0};
	if (thread->traces[thread->id].starts_in_step)
		hw_vec_push(&brief, (struct hw_burst){thread->history->begin,
						      .end = thread->history->end + 1});
	else
		hw_list_brief_bursts(thread->input, thread->intervals, &brief);
	for (uint32_t id = 0; brief.count && id < points->count; id++)
		if (is_in_doubt(thread, &brief, points, &points->at[id]))
			hw_vec_push(&doubted, id);
	if (!doubted.count)
		return;
	if (is_one_function_throughout(thread, &brief, points, &doubted)) {
		fill_silences(thread, &brief, points, &doubted);
		return;
	}
	double share = fmax(thread->traces[thread->id].share_in_step,
			    share_missed(thread, points, &doubted));
	double owed = 0.5;
	hw_vec_each(id, &doubted) {
		if ((owed += share) < 1)
			continue;
		owed--;
		struct hw_sample_point *point = &points->at[*id];
		point->node = hw_known_pseudo_node(thread, HW_PSEUDO_UNSAMPLED);
		point->sample = point->lender = HW_NONE;
		point->in_kernel = false;
	}
}
