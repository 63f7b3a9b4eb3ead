#include "profile/linux/perf/sample_gaps.h"

#include <math.h>

static void add_pseudo_nodes(struct hw_calls *calls, uint32_t parent)
{
	hw_calls_child(calls, parent, HW_PSEUDO_KERNEL);
	hw_calls_child(calls, parent, HW_PSEUDO_UNSAMPLED);
	hw_calls_child(calls, parent, HW_PSEUDO_UNRECORDED);
}

void hw_make_pseudo_nodes(struct hw_profile *profile)
{
	struct hw_calls *calls = &profile->calls;
	for (uint32_t id = 0, count = (uint32_t)calls->nodes.count; id < count; id++)
		if (calls->nodes.at[id].entry == id)
			add_pseudo_nodes(calls, hw_calls_child(calls, calls->nodes.at[id].parent,
							       calls->nodes.at[id].function));
	hw_vec_each(thread, &profile->threads)
		add_pseudo_nodes(calls, thread->start_node);
	add_pseudo_nodes(calls, HW_NONE);
}

uint32_t hw_known_pseudo_node(const struct hw_profile *profile, uint32_t thread,
			      enum hw_pseudo pseudo)
{
	return hw_calls_known_child(&profile->calls, profile->threads.at[thread].start_node,
				    pseudo);
}

double hw_count_dropped(const struct hw_profile *profile, const struct hw_history *history)
{
	double period_ns = (double)profile->period_ns;
	double outside = (double)history->widened_ns / period_ns;
	if (hw_has_estimated_states(profile) ||
	    (hw_result_number(&profile->result, HW_FACT_SAMPLES_KERNEL) && !profile->lost))
		return outside;
	return outside + (double)history->expected_samples - (double)history->period_samples -
	       (double)history->stolen_ns / period_ns;
}

/** Moves forwards through a thread's runs, converting between the clock and its running time. */
struct run_cursor {
	const struct hw_interval *at, *last;
	uint64_t before_ns;
};

static uint64_t running_part(const struct hw_interval *interval)
{
	return interval->state == HW_RUNNING ? hw_length(interval) : 0;
}

static struct run_cursor first_run(const struct hw_history *history)
{
	return (struct run_cursor){history->intervals.at, hw_vec_last(&history->intervals), 0};
}

static uint64_t run_ns_at(struct run_cursor *cursor, uint64_t time)
{
	for (; cursor->at < cursor->last && cursor->at->end <= time; cursor->at++)
		cursor->before_ns += running_part(cursor->at);
	uint64_t into = time - HW_MIN(time, cursor->at->begin);
	return cursor->before_ns + HW_MIN(into, running_part(cursor->at));
}

static uint64_t time_at(struct run_cursor *cursor, uint64_t run_ns)
{
	for (; cursor->at < cursor->last && cursor->before_ns + running_part(cursor->at) <= run_ns;
	     cursor->at++)
		cursor->before_ns += running_part(cursor->at);
	return cursor->at->begin + (run_ns - cursor->before_ns);
}

/** However long a gap is, this many placeholders show where it was. */
enum { MAX_PER_GAP = 64 };

/** Adds placeholders for the `missing` ticks between `from_ns` and `to_ns` of running time. */
static void fill_gap(hw_sample_points *points, uint64_t from_ns, uint64_t to_ns, uint64_t missing)
{
	uint64_t count = HW_MIN(missing, MAX_PER_GAP), step_ns = (to_ns - from_ns) / (missing + 1);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t point = count > 1 ? 1 + i * (missing - 1) / (count - 1) : 1;
		hw_vec_push(points,
			    (struct hw_sample_point){.run_ns = from_ns + step_ns * point,
						     .weight = (double)missing / (double)count,
						     .lender = HW_NONE,
						     .sample = HW_NONE});
	}
}

static inline void add_sample(const struct hw_profile *profile, const struct hw_history *history,
			      const struct hw_sample_row *sample, uint64_t run_ns,
			      hw_sample_points *points)
{
	uint32_t id = (uint32_t)(sample - history->samples.at);
	*hw_vec_add(points) = (struct hw_sample_point){
		.time = sample->time,
		.run_ns = run_ns,
		.weight = (double)sample->period_ns / (double)profile->period_ns,
		.node = profile->calls.node_of_stack[sample->stack],
		.sample = id,
		.lender = id,
		.in_kernel = sample->in_kernel};
}

static void list_with_gaps(const struct hw_profile *profile, const struct hw_history *history,
			   hw_sample_points *points)
{
	uint64_t period_ns = profile->period_ns, previous_ns = 0;
	struct run_cursor cursor = first_run(history);
	hw_vec_each_far(sample, &history->samples) {
		if (sample->time > cursor.last->end)
			break;
		if (sample->source == HW_SAMPLED_KERNEL_TIMER)
			continue;
		uint64_t run_ns = run_ns_at(&cursor, sample->time);
		uint64_t rounded_ns = run_ns - previous_ns + period_ns / 2;
		if (rounded_ns >= 2 * period_ns)
			fill_gap(points, previous_ns, run_ns, rounded_ns / period_ns - 1);
		add_sample(profile, history, sample, run_ns, points);
		previous_ns = run_ns;
	}
	uint64_t total_ns = hw_running_ns(&history->intervals);
	fill_gap(points, previous_ns, total_ns, (total_ns - previous_ns) / period_ns);
}

/** Losses are stored as they end, and each CPU has at most one open. */
static bool was_lost(const struct hw_profile *profile, uint64_t time)
{
	enum { MOST_OPEN = 256 };
	size_t first = time ? hw_vec_rank(&profile->result.losses, until, time - 1) : 0;
	for (size_t i = first; i < HW_MIN(profile->result.losses.count, first + MOST_OPEN); i++)
		if (profile->result.losses.at[i].time <= time)
			return true;
	return false;
}

static uint32_t entry_function(const struct hw_profile *profile,
			       const struct hw_sample_point *point)
{
	uint32_t entry = point ? profile->calls.nodes.at[point->node].entry : HW_NONE;
	return entry == HW_NONE ? HW_NONE : profile->calls.nodes.at[entry].function;
}

/** A main thread also runs before and after main, and in each program that it execs. */
static uint32_t dropped_node(const struct hw_profile *profile, uint32_t thread,
			     const struct hw_sample_point *point,
			     const struct hw_sample_point *before,
			     const struct hw_sample_point *after)
{
	enum hw_pseudo pseudo =
		was_lost(profile, point->time) ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL;
	if (profile->processes.at[profile->threads.at[thread].process].main_thread != thread)
		return hw_known_pseudo_node(profile, thread, pseudo);
	const struct hw_calls *calls = &profile->calls;
	uint32_t function = entry_function(profile, before), start = HW_NONE;
	if (function != HW_NONE && function == entry_function(profile, after))
		start = hw_calls_known_child(
			calls, calls->nodes.at[calls->nodes.at[before->node].entry].parent,
			function);
	return hw_calls_known_child(calls, start, pseudo);
}

/** Makes each placeholder a dropped tick or a stolen one, in the given proportion. */
static void explain_gaps(const struct hw_profile *profile, uint32_t thread,
			 const struct hw_history *history, double stolen_share,
			 hw_sample_points *points)
{
	struct run_cursor cursor = first_run(history);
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
		point->time = time_at(&cursor, point->run_ns);
		owed += stolen_share;
		point->is_stolen = owed >= 1;
		owed -= point->is_stolen;
		if (point->is_stolen && nearest) {
			point->node = nearest->node;
			point->lender = nearest->sample;
			point->in_kernel = nearest->in_kernel;
		} else {
			point->node = dropped_node(profile, thread, point, before, after);
		}
	}
}

/**
 * A tick stands for the half period on either side of it. But a thread's first tick comes a whole
 * period after its start, which would make a short thread's first function look too cheap.
 */
static void weigh_ends(const struct hw_profile *profile, const struct hw_history *history,
		       hw_sample_points *points)
{
	if (points->count < 2)
		return;
	double period_ns = (double)profile->period_ns;
	struct hw_sample_point *first = points->at, *last = hw_vec_last(points);
	first->weight +=
		fmin(first->weight, 1) * (fmin((double)first->run_ns / period_ns, 1) - 0.5);
	double tail_ns = (double)(hw_running_ns(&history->intervals) - last->run_ns);
	last->weight += fmin(last->weight, 1) * (fmin(tail_ns / period_ns, 1) - 0.5);
}

static bool is_in_kernel_row(const struct hw_profile *profile, const struct hw_sample_point *point)
{
	return !point->is_stolen &&
	       profile->calls.nodes.at[point->node].function == HW_PSEUDO_KERNEL;
}

/** So many of the timer's ticks in a row miss a thread that runs in bursts once in 3,000 times. */
enum { LONGEST_BY_CHANCE = 8 };

/**
 * How much of each dropped tick the timer could have seen. A long silence means that it was off.
 */
static double *find_placeable(const struct hw_profile *profile, const hw_sample_points *points,
			      const hw_sample_points *timed)
{
	// A few samples may each stand for several of the kernel's ticks, which last 10 ms at most.
	double usual = fmax(1e7 / (double)profile->period_ns, 1);
	double *placeable = hw_new_array(double, points->count);
	hw_vec_each(sample, timed)
		usual = fmin(usual, sample->weight);
	for (size_t next = 0, first = 0, end = 0; next <= timed->count; next++, first = end) {
		const struct hw_sample_point *sample =
			next < timed->count ? &timed->at[next] : NULL;
		double dropped = 0, worth = sample ? sample->weight : usual;
		for (; end < points->count && (!sample || points->at[end].time <= sample->time);
		     end++)
			dropped += placeable[end] = is_in_kernel_row(profile, &points->at[end])
							    ? points->at[end].weight
							    : 0;
		for (size_t i = first; i < end && dropped > worth + LONGEST_BY_CHANCE * usual; i++)
			placeable[i] *= worth / dropped;
	}
	return placeable;
}

/** Hands dropped ticks to the timer's samples, up to what those stand for and chance allows. */
static void place_dropped(const struct hw_profile *profile, const struct hw_history *history,
			  hw_sample_points *points)
{
	HW_AUTO_FREE hw_sample_points timed = {0};
	struct run_cursor cursor = first_run(history);
	double sampled = 0, dropped = 0;
	if (history->period_samples == history->samples.count)
		return;
	hw_vec_each_far(sample, &history->samples) {
		if (sample->source != HW_SAMPLED_KERNEL_TIMER || sample->time > cursor.last->end)
			continue;
		add_sample(profile, history, sample, run_ns_at(&cursor, sample->time), &timed);
		sampled += hw_vec_last(&timed)->weight;
	}
	if (sampled <= 0)
		return;
	HW_AUTO_FREE double *placeable = find_placeable(profile, points, &timed);
	for (size_t i = 0; i < points->count; i++)
		dropped += placeable[i];
	if (dropped <= 0)
		return;
	double placed = fmin(dropped, sampled * (1 + 2 / sqrt((double)timed.count)));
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

static void add_stretch(const struct hw_profile *profile, uint32_t node, struct run_cursor *cursor,
			uint64_t from_ns, uint64_t to_ns, hw_sample_points *points)
{
	if (from_ns >= to_ns)
		return;
	size_t first = points->count;
	uint64_t count = HW_MIN((to_ns - from_ns) / profile->period_ns + 1, MAX_PER_GAP);
	fill_gap(points, from_ns, to_ns, count);
	for (struct hw_sample_point *point = points->at + first; point < points->at + points->count;
	     point++) {
		point->time = time_at(cursor, point->run_ns);
		point->weight = (double)(to_ns - from_ns) / (double)(count * profile->period_ns);
		point->node = node;
	}
}

/** Without perf events. The timer fires at the kernel's ticks, and not after so much running. */
static void list_timed(const struct hw_profile *profile, uint32_t thread,
		       const struct hw_history *history, hw_sample_points *points)
{
	const struct hw_result *result = &profile->result;
	uint32_t unsampled = hw_known_pseudo_node(profile, thread, HW_PSEUDO_UNSAMPLED);
	struct run_cursor cursor = first_run(history), behind = cursor;
	uint64_t covered_ns = 0, running_ns = hw_running_ns(&history->intervals);
	uint64_t own_ns = running_ns - HW_MIN(history->widened_ns, running_ns);
	size_t next_reading = 0;
	for (size_t i = 0; i <= history->samples.count; i++) {
		const struct hw_sample_row *sample =
			i < history->samples.count ? &history->samples.at[i] : NULL;
		sample = sample && sample->time <= cursor.last->end ? sample : NULL;
		for (; next_reading < history->readings.count; next_reading++) {
			const struct hw_reading_row *reading =
				&result->readings.at[history->readings.at[next_reading]];
			if (sample && reading->time > sample->time)
				break;
			if (reading->kind != HW_READ_AT_TIMER_START)
				continue;
			uint64_t started_ns = run_ns_at(&cursor, reading->time);
			add_stretch(
				profile,
				hw_calls_known_child(&profile->calls, HW_NONE, HW_PSEUDO_UNSAMPLED),
				&behind, covered_ns, started_ns, points);
			covered_ns = started_ns;
		}
		uint64_t run_ns = sample ? run_ns_at(&cursor, sample->time) : own_ns;
		uint64_t gap_end_ns = run_ns - HW_MIN(sample ? sample->period_ns : 0, run_ns);
		if (gap_end_ns > covered_ns + LONGEST_BY_CHANCE * profile->period_ns ||
		    !history->samples.count)
			add_stretch(profile, unsampled, &behind, covered_ns, gap_end_ns, points);
		if (!sample)
			break;
		add_sample(profile, history, sample, covered_ns = run_ns, points);
	}
	add_stretch(profile, hw_calls_known_child(&profile->calls, HW_NONE, HW_PSEUDO_KERNEL),
		    &behind, own_ns, running_ns, points);
}

void hw_list_points(const struct hw_profile *profile, uint32_t thread,
		    const struct hw_history *history, double dropped, hw_sample_points *ret)
{
	hw_vec_reserve(ret, history->samples.count + history->samples.count / 8);
	if (hw_has_estimated_states(profile)) {
		list_timed(profile, thread, history, ret);
		return;
	}
	list_with_gaps(profile, history, ret);
	double gaps = 0, stolen_gaps = 0;
	hw_vec_each_far(point, ret)
		gaps += point->sample == HW_NONE ? point->weight : 0;
	// A short theft only delays a tick, and leaves no gap.
	double stolen = fmin((double)history->stolen_ns / (double)profile->period_ns,
			     fmax(gaps - dropped, 0));
	explain_gaps(profile, thread, history, stolen > 0 ? stolen / (stolen + dropped) : 0, ret);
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
	weigh_ends(profile, history, ret);
	place_dropped(profile, history, ret);
}
