#include "profile/linux/perf/sample_gaps.h"

#include <math.h>

static void add_pseudo_nodes(struct hw_calls *calls, uint32_t parent)
{
	hw_calls_child(calls, parent, HW_PSEUDO_KERNEL);
	hw_calls_child(calls, parent, HW_PSEUDO_UNSAMPLED);
	hw_calls_child(calls, parent, HW_PSEUDO_UNRECORDED);
}

void hw_ticks_prepare(struct hw_profile *profile)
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

uint32_t hw_ticks_pseudo_node(const struct hw_profile *profile, uint32_t thread,
			      enum hw_pseudo pseudo)
{
	return hw_calls_known_child(&profile->calls, profile->threads.at[thread].start_node,
				    pseudo);
}

double hw_ticks_dropped(const struct hw_profile *profile, const struct hw_life *life)
{
	double period_ns = (double)profile->period_ns;
	double outside = (double)life->widened_ns / period_ns;
	if (hw_has_estimated_states(profile) ||
	    (hw_result_number(&profile->result, HW_FACT_SAMPLES_KERNEL) && !profile->lost))
		return outside;
	return outside + (double)life->tick_count - (double)life->sampled_ticks -
	       (double)life->stolen_ns / period_ns;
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

static struct run_cursor first_run(const struct hw_life *life)
{
	return (struct run_cursor){life->intervals.at, hw_vec_last(&life->intervals), 0};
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
static void fill_gap(hw_ticks *ticks, uint64_t from_ns, uint64_t to_ns, uint64_t missing)
{
	uint64_t count = HW_MIN(missing, MAX_PER_GAP), step_ns = (to_ns - from_ns) / (missing + 1);
	for (uint64_t i = 0; i < count; i++) {
		uint64_t tick = count > 1 ? 1 + i * (missing - 1) / (count - 1) : 1;
		hw_vec_push(ticks, (struct hw_tick){.run_ns = from_ns + step_ns * tick,
						    .weight = (double)missing / (double)count,
						    .lender = HW_NONE,
						    .sample = HW_NONE});
	}
}

static inline void add_sample(const struct hw_profile *profile, const struct hw_life *life,
			      const struct hw_sample_row *sample, uint64_t run_ns, hw_ticks *ticks)
{
	uint32_t id = (uint32_t)(sample - life->samples.at);
	*hw_vec_add(ticks) =
		(struct hw_tick){.time = sample->time,
				 .run_ns = run_ns,
				 .weight = (double)sample->period_ns / (double)profile->period_ns,
				 .node = profile->calls.node_of_stack[sample->stack],
				 .sample = id,
				 .lender = id,
				 .in_kernel = sample->in_kernel};
}

static void list_with_gaps(const struct hw_profile *profile, const struct hw_life *life,
			   hw_ticks *ticks)
{
	uint64_t period_ns = profile->period_ns, previous_ns = 0;
	struct run_cursor cursor = first_run(life);
	hw_vec_each_far(sample, &life->samples) {
		if (sample->time > cursor.last->end)
			break;
		if (sample->source == HW_SAMPLED_KERNEL_TIMER)
			continue;
		uint64_t run_ns = run_ns_at(&cursor, sample->time);
		uint64_t rounded_ns = run_ns - previous_ns + period_ns / 2;
		if (rounded_ns >= 2 * period_ns)
			fill_gap(ticks, previous_ns, run_ns, rounded_ns / period_ns - 1);
		add_sample(profile, life, sample, run_ns, ticks);
		previous_ns = run_ns;
	}
	uint64_t total_ns = hw_running_ns(&life->intervals);
	fill_gap(ticks, previous_ns, total_ns, (total_ns - previous_ns) / period_ns);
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

static uint32_t entry_function(const struct hw_profile *profile, const struct hw_tick *tick)
{
	uint32_t entry = tick ? profile->calls.nodes.at[tick->node].entry : HW_NONE;
	return entry == HW_NONE ? HW_NONE : profile->calls.nodes.at[entry].function;
}

/** A main thread also runs before and after main, and in each program that it execs. */
static uint32_t dropped_node(const struct hw_profile *profile, uint32_t thread,
			     const struct hw_tick *tick, const struct hw_tick *before,
			     const struct hw_tick *after)
{
	enum hw_pseudo pseudo =
		was_lost(profile, tick->time) ? HW_PSEUDO_UNRECORDED : HW_PSEUDO_KERNEL;
	if (profile->processes.at[profile->threads.at[thread].process].main_thread != thread)
		return hw_ticks_pseudo_node(profile, thread, pseudo);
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
			 const struct hw_life *life, double stolen_share, hw_ticks *ticks)
{
	struct run_cursor cursor = first_run(life);
	const struct hw_tick *before = NULL, *next = ticks->at, *end = ticks->at + ticks->count;
	double owed = 0.5;
	hw_vec_each_far(tick, ticks) {
		if (tick->sample != HW_NONE) {
			before = tick;
			continue;
		}
		while (next < end && (next < tick || next->sample == HW_NONE))
			next++;
		const struct hw_tick *after = next < end ? next : NULL, *nearest = before;
		if (!before ||
		    (after && after->run_ns - tick->run_ns < tick->run_ns - before->run_ns))
			nearest = after;
		tick->time = time_at(&cursor, tick->run_ns);
		owed += stolen_share;
		tick->is_stolen = owed >= 1;
		owed -= tick->is_stolen;
		if (tick->is_stolen && nearest) {
			tick->node = nearest->node;
			tick->lender = nearest->sample;
			tick->in_kernel = nearest->in_kernel;
		} else {
			tick->node = dropped_node(profile, thread, tick, before, after);
		}
	}
}

/**
 * A tick stands for the half period on either side of it. But a thread's first tick comes a whole
 * period after its start, which would make a short thread's first function look too cheap.
 */
static void weigh_ends(const struct hw_profile *profile, const struct hw_life *life,
		       hw_ticks *ticks)
{
	if (ticks->count < 2)
		return;
	double period_ns = (double)profile->period_ns;
	struct hw_tick *first = ticks->at, *last = hw_vec_last(ticks);
	first->weight +=
		fmin(first->weight, 1) * (fmin((double)first->run_ns / period_ns, 1) - 0.5);
	double tail_ns = (double)(hw_running_ns(&life->intervals) - last->run_ns);
	last->weight += fmin(last->weight, 1) * (fmin(tail_ns / period_ns, 1) - 0.5);
}

static bool is_in_kernel_row(const struct hw_profile *profile, const struct hw_tick *tick)
{
	return !tick->is_stolen && profile->calls.nodes.at[tick->node].function == HW_PSEUDO_KERNEL;
}

/** So many of the timer's ticks in a row miss a thread that runs in bursts once in 3,000 times. */
enum { LONGEST_BY_CHANCE = 8 };

/**
 * How much of each dropped tick the timer could have seen. A long silence means that it was off.
 */
static double *find_placeable(const struct hw_profile *profile, const hw_ticks *ticks,
			      const hw_ticks *timed)
{
	// A few samples may each stand for several of the kernel's ticks, which last 10 ms at most.
	double usual = fmax(1e7 / (double)profile->period_ns, 1);
	double *placeable = hw_new_array(double, ticks->count);
	hw_vec_each(sample, timed)
		usual = fmin(usual, sample->weight);
	for (size_t next = 0, first = 0, end = 0; next <= timed->count; next++, first = end) {
		const struct hw_tick *sample = next < timed->count ? &timed->at[next] : NULL;
		double dropped = 0, worth = sample ? sample->weight : usual;
		for (; end < ticks->count && (!sample || ticks->at[end].time <= sample->time);
		     end++)
			dropped += placeable[end] = is_in_kernel_row(profile, &ticks->at[end])
							    ? ticks->at[end].weight
							    : 0;
		for (size_t i = first; i < end && dropped > worth + LONGEST_BY_CHANCE * usual; i++)
			placeable[i] *= worth / dropped;
	}
	return placeable;
}

/** Hands dropped ticks to the timer's samples, up to what those stand for and chance allows. */
static void place_dropped(const struct hw_profile *profile, const struct hw_life *life,
			  hw_ticks *ticks)
{
	HW_AUTO_FREE hw_ticks timed = {0};
	struct run_cursor cursor = first_run(life);
	double sampled = 0, dropped = 0;
	if (life->sampled_ticks == life->samples.count)
		return;
	hw_vec_each_far(sample, &life->samples) {
		if (sample->source != HW_SAMPLED_KERNEL_TIMER || sample->time > cursor.last->end)
			continue;
		add_sample(profile, life, sample, run_ns_at(&cursor, sample->time), &timed);
		sampled += hw_vec_last(&timed)->weight;
	}
	if (sampled <= 0)
		return;
	HW_AUTO_FREE double *placeable = find_placeable(profile, ticks, &timed);
	for (size_t i = 0; i < ticks->count; i++)
		dropped += placeable[i];
	if (dropped <= 0)
		return;
	double placed = fmin(dropped, sampled * (1 + 2 / sqrt((double)timed.count)));
	hw_ticks merged = {0};
	for (size_t i = 0, k = 0; i < ticks->count || k < timed.count;) {
		bool is_timed = i == ticks->count ||
				(k < timed.count && timed.at[k].time < ticks->at[i].time);
		struct hw_tick tick = is_timed ? timed.at[k++] : ticks->at[i];
		tick.weight = is_timed ? tick.weight * (placed / sampled)
				       : tick.weight - placeable[i++] * (placed / dropped);
		if (tick.weight > 0)
			hw_vec_push(&merged, tick);
	}
	hw_vec_deinit(ticks);
	*ticks = merged;
}

static void add_stretch(const struct hw_profile *profile, uint32_t node, struct run_cursor *cursor,
			uint64_t from_ns, uint64_t to_ns, hw_ticks *ticks)
{
	if (from_ns >= to_ns)
		return;
	size_t first = ticks->count;
	uint64_t count = HW_MIN((to_ns - from_ns) / profile->period_ns + 1, MAX_PER_GAP);
	fill_gap(ticks, from_ns, to_ns, count);
	for (struct hw_tick *tick = ticks->at + first; tick < ticks->at + ticks->count; tick++) {
		tick->time = time_at(cursor, tick->run_ns);
		tick->weight = (double)(to_ns - from_ns) / (double)(count * profile->period_ns);
		tick->node = node;
	}
}

/** Without perf events. The timer fires at the kernel's ticks, and not after so much running. */
static void list_timed(const struct hw_profile *profile, uint32_t thread,
		       const struct hw_life *life, hw_ticks *ticks)
{
	const struct hw_result *result = &profile->result;
	uint32_t unsampled = hw_ticks_pseudo_node(profile, thread, HW_PSEUDO_UNSAMPLED);
	struct run_cursor cursor = first_run(life), behind = cursor;
	uint64_t covered_ns = 0, running_ns = hw_running_ns(&life->intervals);
	uint64_t own_ns = running_ns - HW_MIN(life->widened_ns, running_ns);
	size_t next_reading = 0;
	for (size_t i = 0; i <= life->samples.count; i++) {
		const struct hw_sample_row *sample =
			i < life->samples.count ? &life->samples.at[i] : NULL;
		sample = sample && sample->time <= cursor.last->end ? sample : NULL;
		for (; next_reading < life->readings.count; next_reading++) {
			const struct hw_reading_row *reading =
				&result->readings.at[life->readings.at[next_reading]];
			if (sample && reading->time > sample->time)
				break;
			if (reading->kind != HW_READ_AT_TIMER_START)
				continue;
			uint64_t started_ns = run_ns_at(&cursor, reading->time);
			add_stretch(
				profile,
				hw_calls_known_child(&profile->calls, HW_NONE, HW_PSEUDO_UNSAMPLED),
				&behind, covered_ns, started_ns, ticks);
			covered_ns = started_ns;
		}
		uint64_t run_ns = sample ? run_ns_at(&cursor, sample->time) : own_ns;
		uint64_t gap_end_ns = run_ns - HW_MIN(sample ? sample->period_ns : 0, run_ns);
		if (gap_end_ns > covered_ns + LONGEST_BY_CHANCE * profile->period_ns ||
		    !life->samples.count)
			add_stretch(profile, unsampled, &behind, covered_ns, gap_end_ns, ticks);
		if (!sample)
			break;
		add_sample(profile, life, sample, covered_ns = run_ns, ticks);
	}
	add_stretch(profile, hw_calls_known_child(&profile->calls, HW_NONE, HW_PSEUDO_KERNEL),
		    &behind, own_ns, running_ns, ticks);
}

void hw_ticks_list(const struct hw_profile *profile, uint32_t thread, const struct hw_life *life,
		   double dropped, hw_ticks *ret)
{
	hw_vec_reserve(ret, life->samples.count + life->samples.count / 8);
	if (hw_has_estimated_states(profile)) {
		list_timed(profile, thread, life, ret);
		return;
	}
	list_with_gaps(profile, life, ret);
	double gaps = 0, stolen_gaps = 0;
	hw_vec_each_far(tick, ret)
		gaps += tick->sample == HW_NONE ? tick->weight : 0;
	// A short theft only delays a tick, and leaves no gap.
	double stolen =
		fmin((double)life->stolen_ns / (double)profile->period_ns, fmax(gaps - dropped, 0));
	explain_gaps(profile, thread, life, stolen > 0 ? stolen / (stolen + dropped) : 0, ret);
	hw_vec_each_far(tick, ret)
		stolen_gaps += tick->is_stolen ? tick->weight : 0;
	size_t kept = 0;
	hw_vec_each_far(tick, ret) {
		if (tick->sample == HW_NONE)
			tick->weight *= tick->is_stolen ? stolen / stolen_gaps
							: dropped / (gaps - stolen_gaps);
		if (tick->weight > 0)
			ret->at[kept++] = *tick;
	}
	ret->count = kept;
	weigh_ends(profile, life, ret);
	place_dropped(profile, life, ret);
}
