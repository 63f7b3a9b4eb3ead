#include "profile/linux/perf/sample_gaps.h"

#include "profile/linux/perf/paced_kernel.h"

#include <math.h>

/** A count of n random samples is within two standard errors, 2/√n, 19 times in 20. */
enum { STANDARD_ERRORS = 2 };

/** The recorder keeps one of a thread's stacks in this many at least, or else none. */
enum { LONGEST_STRIDE = 64 };

void hw_lend_stacks(struct hw_history *history)
{
	// A thread's samples are evenly spaced in its running time, so their numbers measure that.
	struct hw_sample_row *samples = history->samples.at;
	size_t count = history->samples.count, before = SIZE_MAX, after = 0;
	for (size_t i = 0; i < count; i++) {
		before = samples[i].source == HW_SAMPLED_PERF ? i : before;
		if (samples[i].source != HW_SAMPLED_THINNED)
			continue;
		while (after < count && (after < i || samples[after].source != HW_SAMPLED_PERF))
			after++;
		size_t back = before == SIZE_MAX ? SIZE_MAX : i - before;
		size_t ahead = after == count ? SIZE_MAX : after - i;
		if (HW_MIN(back, ahead) <= LONGEST_STRIDE)
			samples[i].stack = samples[back <= ahead ? before : after].stack;
	}
}

/** Makes their points stand-ins, which are [unrecorded] if they were lent no stack. */
static void demote_thinned(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	hw_vec_each(point, points) {
		const struct hw_sample_row *lender =
			point->lender == HW_NONE ? NULL : &thread->samples->at[point->lender];
		if (!lender || lender->source != HW_SAMPLED_THINNED)
			continue;
		point->sample = HW_NONE;
		if (thread->input->result->stacks.at[lender->stack].location == HW_NONE) {
			point->node = hw_known_pseudo_node(thread, HW_PSEUDO_UNRECORDED);
			point->lender = HW_NONE;
		}
	}
}

static void list_with_gaps(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	uint64_t period_ns = thread->history->period_ns, previous_ns = 0;
	struct hw_run_cursor cursor = hw_first_run(thread->intervals);
	hw_vec_each_far(sample, thread->samples) {
		if (sample->time > cursor.last->end)
			break;
		if (sample->source == HW_SAMPLED_KERNEL_TIMER)
			continue;
		uint64_t run_ns = hw_run_ns_at(&cursor, sample->time);
		uint64_t rounded_ns = run_ns - previous_ns + period_ns / 2;
		if (rounded_ns >= 2 * period_ns)
			hw_fill_gap(points, previous_ns, run_ns, rounded_ns / period_ns - 1);
		hw_add_sample_point(thread, sample, run_ns, points);
		previous_ns = run_ns;
	}
	uint64_t total_ns = thread->history->running_ns;
	hw_fill_gap(points, previous_ns, total_ns, (total_ns - previous_ns) / period_ns);
}

/** Losses are stored as they end, and each CPU has at most one open. */
static bool was_lost(const struct hw_sampled_thread *thread, uint64_t time)
{
	enum { MOST_OPEN = 256 };
	size_t first = time ? hw_vec_rank(&thread->input->result->losses, until, time - 1) : 0;
	for (size_t i = first; i < HW_MIN(thread->input->result->losses.count, first + MOST_OPEN);
	     i++)
		if (thread->input->result->losses.at[i].time <= time)
			return true;
	return false;
}

static uint32_t entry_function(const struct hw_sampled_thread *thread,
			       const struct hw_sample_point *point)
{
	uint32_t entry = point ? thread->calls->nodes.at[point->node].entry : HW_NONE;
	return entry == HW_NONE ? HW_NONE : thread->calls->nodes.at[entry].function;
}

/** A main thread also runs before and after main, and in each program that it execs. */
static uint32_t dropped_node(const struct hw_sampled_thread *thread,
			     const struct hw_sample_point *point,
			     const struct hw_sample_point *before,
			     const struct hw_sample_point *after)
{
	enum hw_pseudo pseudo =
		was_lost(thread, point->time) ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL;
	if (thread->threads->processes.at[thread->threads->all.at[thread->id].process]
		    .main_thread != thread->id)
		return hw_known_pseudo_node(thread, pseudo);
	const struct hw_calls *calls = thread->calls;
	uint32_t function = entry_function(thread, before), start = HW_NONE;
	if (function != HW_NONE && function == entry_function(thread, after))
		start = hw_calls_known_child(
			calls, calls->nodes.at[calls->nodes.at[before->node].entry].parent,
			function);
	return hw_calls_known_child(calls, start, pseudo);
}

/** Makes each stand-in one for kernel time or for stolen time, in the given proportion. */
static void explain_gaps(const struct hw_sampled_thread *thread, double stolen_share,
			 hw_sample_points *points)
{
	struct hw_run_cursor cursor = hw_first_run(thread->intervals);
	const struct hw_sample_point *before = NULL, *next = points->at,
				     *end = points->at + points->count;
	double owed = 0.5;
	hw_vec_each_far(point, points) {
		if (point->sample != HW_NONE) {
			before = point;
			continue;
		}
		while (next < end && (next < point || next->sample == HW_NONE))
			next++;
		const struct hw_sample_point *after = next < end ? next : NULL, *nearest = before;
		if (!before ||
		    (after && after->run_ns - point->run_ns < point->run_ns - before->run_ns))
			nearest = after;
		point->time = hw_time_at_run_ns(&cursor, point->run_ns);
		owed += stolen_share;
		point->is_stolen = owed >= 1;
		owed -= point->is_stolen;
		if (point->is_stolen && nearest) {
			point->node = nearest->node;
			point->lender = nearest->sample;
			point->in_kernel = nearest->in_kernel;
		} else {
			point->node = dropped_node(thread, point, before, after);
		}
	}
}

/**
 * A point stands for the half period on either side of it. But a thread's first sample comes a
 * whole period after its start, which would make a short thread's first function look too cheap.
 */
static void weigh_ends(const struct hw_sampled_thread *thread, hw_sample_points *points)
{
	if (points->count < 2)
		return;
	double period_ns = (double)thread->history->period_ns;
	struct hw_sample_point *first = points->at, *last = hw_vec_last(points);
	first->weight +=
		fmin(first->weight, 1) * (fmin((double)first->run_ns / period_ns, 1) - 0.5);
	double tail_ns = (double)(thread->history->running_ns - last->run_ns);
	last->weight += fmin(last->weight, 1) * (fmin(tail_ns / period_ns, 1) - 0.5);
}

/**
 * Kernel time in a pause or in polling is left out later. Moved to a tick outside those, it would
 * crowd out the samples there.
 */
static bool takes_part(const struct hw_sampled_thread *thread, const hw_bursts *paced,
		       uint64_t time)
{
	return !hw_burst_at(paced, time) && !hw_interval_at(thread->intervals, time)->polls &&
	       hw_is_active_at(&thread->threads->all.at[thread->id], time,
			       thread->input->elapsed_ns);
}

/** How much of each stand-in's time the timer could have seen. Over a long silence it was off. */
static double *find_placeable(const struct hw_sampled_thread *thread, const hw_bursts *paced,
			      const hw_sample_points *points, const hw_sample_points *timed)
{
	// The length of a tick, in periods: the least that one of the timer's samples stands for.
	double usual = fmax((double)HW_MAX_TICK_NS / (double)thread->history->period_ns, 1);
	double *placeable = hw_new_array(double, points->count);
	hw_vec_each(sample, timed)
		usual = fmin(usual, sample->weight);
	for (size_t next = 0, first = 0, end = 0; next <= timed->count; next++, first = end) {
		const struct hw_sample_point *sample =
			next < timed->count ? &timed->at[next] : NULL;
		double dropped = 0, worth = sample ? sample->weight : usual;
		for (; end < points->count && (!sample || points->at[end].time <= sample->time);
		     end++)
			dropped += placeable[end] =
				hw_is_in_kernel_row(thread, &points->at[end]) &&
						takes_part(thread, paced, points->at[end].time)
					? points->at[end].weight
					: 0;
		for (size_t i = first; i < end && dropped > worth + HW_LONGEST_SILENCE * usual; i++)
			placeable[i] *= worth / dropped;
	}
	return placeable;
}

/** Hands [kernel] time to the timer's samples, up to what those stand for and chance allows. */
static void place_dropped(const struct hw_sampled_thread *thread, const hw_bursts *paced,
			  hw_sample_points *points)
{
	HW_AUTO_FREE hw_sample_points timed = {0};
	struct hw_run_cursor cursor = hw_first_run(thread->intervals);
	double sampled = 0, dropped = 0;
	if (thread->history->period_samples == thread->samples->count)
		return;
	hw_vec_each_far(sample, thread->samples) {
		if (sample->source != HW_SAMPLED_KERNEL_TIMER || sample->time > cursor.last->end ||
		    !takes_part(thread, paced, sample->time))
			continue;
		hw_add_sample_point(thread, sample, hw_run_ns_at(&cursor, sample->time), &timed);
		sampled += hw_vec_last(&timed)->weight;
	}
	if (sampled <= 0)
		return;
	HW_AUTO_FREE double *placeable = find_placeable(thread, paced, points, &timed);
	for (size_t i = 0; i < points->count; i++)
		dropped += placeable[i];
	if (dropped <= 0)
		return;
	// A lone sample gets only its own tick: it says nothing of where the rest was.
	double count = (double)timed.count;
	double placed = fmin(dropped, sampled * (1 + STANDARD_ERRORS * sqrt(count - 1) / count));
	hw_sample_points merged = {0};
	for (size_t i = 0, k = 0; i < points->count || k < timed.count;) {
		bool is_timed = i == points->count ||
				(k < timed.count && timed.at[k].time < points->at[i].time);
		struct hw_sample_point point = is_timed ? timed.at[k++] : points->at[i];
		point.weight = is_timed ? point.weight * (placed / sampled)
					: point.weight - placeable[i++] * (placed / dropped);
		if (point.weight > 0)
			hw_vec_push(&merged, point);
	}
	hw_vec_deinit(points);
	*points = merged;
}

void hw_list_with_stand_ins(const struct hw_sampled_thread *thread, hw_sample_points *ret)
{
	if (thread->traces[thread->id].repeats_others)
		return; // With no points, it is [unsampled].
	double dropped = thread->traces[thread->id].dropped;
	list_with_gaps(thread, ret);
	double gaps = 0, stolen_gaps = 0;
	hw_vec_each_far(point, ret)
		gaps += point->sample == HW_NONE ? point->weight : 0;
	// A short steal only delays a sample, and leaves no gap.
	double stolen =
		fmin((double)thread->history->stolen_ns / (double)thread->history->period_ns,
		     fmax(gaps - dropped, 0));
	explain_gaps(thread, stolen > 0 ? stolen / (stolen + dropped) : 0, ret);
	hw_vec_each_far(point, ret)
		stolen_gaps += point->is_stolen ? point->weight : 0;
	size_t kept = 0;
	hw_vec_each_far(point, ret) {
		if (point->sample == HW_NONE)
			point->weight *= point->is_stolen ? stolen / stolen_gaps
							  : dropped / (gaps - stolen_gaps);
		if (point->weight > 0)
			ret->at[kept++] = *point;
	}
	ret->count = kept;
	weigh_ends(thread, ret);
	HW_AUTO_FREE hw_bursts paced = {0};
	if (!hw_result_number(thread->input->result, HW_FACT_SAMPLES_KERNEL))
		hw_list_paced_bursts(thread, &paced);
	hw_place_paced_kernel_time(thread, &paced, ret);
	place_dropped(thread, &paced, ret);
	if (thread->history->has_thinned_samples)
		demote_thinned(thread, ret);
}

/** How many of the thread's samples seem to have been dropped. Chance can make it negative. */
static double count_dropped(const struct hw_input *input, const struct hw_trace *trace)
{
	double period_ns = (double)trace->history->period_ns;
	double outside = (double)trace->widened_ns / period_ns;
	if (hw_result_number(input->result, HW_FACT_SAMPLES_KERNEL) && !input->lost)
		return outside;
	return outside + (double)trace->expected_samples - (double)trace->history->period_samples -
	       (double)trace->history->stolen_ns / period_ns;
}

void hw_count_dropped(const struct hw_tracing *tracing)
{
	// Threads that share a CPU share its timer too, so one's missing sample may be another's.
	double net = 0, gross = 0;
	for (size_t id = 0; id < tracing->count; id++) {
		double dropped = count_dropped(tracing->input, &tracing->traces[id]);
		double period_ns = (double)tracing->histories->of[id].period_ns;
		tracing->traces[id].dropped = fmax(dropped, 0);
		net += dropped * period_ns;
		gross += tracing->traces[id].dropped * period_ns;
	}
	for (size_t id = 0; id < tracing->count; id++)
		tracing->traces[id].dropped *= net > 0 ? net / gross : 0;
}
