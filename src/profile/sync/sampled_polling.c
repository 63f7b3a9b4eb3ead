#include "profile/sync/sampled_polling.h"

/** Nearly all of a yield is in the kernel, where perf events may have to drop this many samples. */
enum { MOST_DROPPED = 64 };

/** A sample, as evidence of polling or of work. */
struct sighting {
	uint64_t time;
	uint64_t at; ///< How long the thread had seemed to work by then.
	uint32_t period_ns, node;
	uint8_t code; ///< An hw_polling.
	bool polls;
	uint64_t earliest_end, latest_end; ///< Of what it saw, measured as `at` is.
};

typedef HW_VEC(struct sighting) sightings;

static bool has_polling_sample(const struct hw_calls *calls, const hw_samples *samples)
{
	hw_vec_each(sample, samples)
		if (calls->nodes.at[calls->node_of_stack[sample->stack]].polling)
			return true;
	return false;
}

static void list_sightings(const struct hw_calls *calls, const hw_samples *samples,
			   const hw_intervals *intervals, sightings *ret)
{
	uint64_t before_ns = 0;
	size_t next = 0;
	hw_vec_each(interval, intervals) {
		for (; next < samples->count && samples->at[next].time <= interval->end; next++) {
			const struct hw_sample_row *sample = &samples->at[next];
			if (interval->polls || interval->lock_wait != HW_NONE ||
			    sample->source == HW_SAMPLED_PAUSED)
				continue;
			uint32_t node = calls->node_of_stack[sample->stack];
			uint64_t into_ns =
				hw_seems_to_work(interval)
					? sample->time - HW_MIN(sample->time, interval->begin)
					: 0;
			hw_vec_push(ret, (struct sighting){sample->time, before_ns + into_ns,
							   sample->period_ns, node,
							   .code = calls->nodes.at[node].polling});
		}
		before_ns += hw_seems_to_work(interval) ? hw_length(interval) : 0;
	}
}

static bool bears_out(const struct sighting *neighbour, const struct sighting *own)
{
	return neighbour->code == HW_POLLS_AT_PAUSE ||
	       (neighbour->code == HW_POLLS_AT_YIELD && own->code == HW_POLLS_AT_YIELD);
}

/**
 * A pause is never work. But work passes through a loop that seldom gets to its pause, as when it
 * takes a free lock, and may yield now and then. Those samples count only beside better evidence.
 */
static bool shows_polling(const sightings *all, size_t index)
{
	const struct sighting *own = &all->at[index];
	return own->code == HW_POLLS_AT_PAUSE ||
	       (own->code && ((index && bears_out(own - 1, own)) ||
			      (index + 1 < all->count && bears_out(own + 1, own))));
}

/** By the function that the thread's creator is in: how often the thread worked, and polled. */
struct habit {
	uint32_t counts[2];
};

static bool has_run_through(const struct sighting *from, const struct sighting *to)
{
	return to->time - from->time <= (to->at - from->at) * 9 / 8 &&
	       to->at - from->at <= 2 * (uint64_t)from->period_ns;
}

/** Narrows down when the thread changed over after `before`, if the habit leaves no doubt. */
static void apply_habit(const struct habit *habit, struct sighting *before, uint64_t time)
{
	enum { FEWEST = 8, ODDS = 20 };
	uint32_t same = habit->counts[before->polls], other = habit->counts[!before->polls];
	uint64_t at = before->at + (time - before->time);
	at = HW_MIN(HW_MAX(at, before->earliest_end), before->latest_end);
	if (same >= FEWEST && same / ODDS >= other)
		before->earliest_end = at;
	else if (other >= FEWEST && other / ODDS >= same)
		before->latest_end = at;
}

/**
 * Threads are not sampled at the same instants, so a worker would seem to work during the ends of
 * its creator's serial code, and to poll during the ends of the parallel code. But the samples in
 * the middle of such code show what the worker does meanwhile, and that holds at its ends too.
 */
static void consult_creator(const struct hw_calls *calls, const hw_samples *samples, sightings *all)
{
	struct hw_map by_function = {0};
	HW_AUTO_VEC(struct habit) habits = {0};
	for (int has_learned = false; has_learned <= true; has_learned++) {
		struct sighting *before = all->at;
		for (size_t i = hw_vec_rank(samples, time, before->time);
		     i < samples->count && samples->at[i].time < hw_vec_last(all)->time; i++) {
			const struct hw_sample_row *sample = &samples->at[i];
			while (before[1].time <= sample->time)
				before++;
			uint32_t asker = calls->nodes.at[calls->node_of_stack[sample->stack]].asker;
			if (asker == HW_NONE || !has_run_through(before, before + 1))
				continue;
			uint32_t id = hw_map_number(&by_function, calls->nodes.at[asker].function);
			hw_vec_extend(&habits, (size_t)id + 1, 0);
			bool changes = before->polls != before[1].polls;
			if (!has_learned && !changes)
				habits.at[id].counts[before->polls]++;
			else if (has_learned && changes)
				apply_habit(&habits.at[id], before, sample->time);
		}
	}
	hw_map_deinit(&by_function);
}

static void judge_sightings(sightings *all)
{
	for (size_t i = 0; i < all->count; i++) {
		struct sighting *own = &all->at[i];
		own->polls = shows_polling(all, i);
		own->earliest_end = own->at;
		own->latest_end =
			i + 1 < all->count ? own[1].at : own->at + 2 * (uint64_t)own->period_ns;
	}
}

/** Where a sighting hands over to the next. */
static uint64_t end_of(const struct sighting *own)
{
	return own->earliest_end + (own->latest_end - own->earliest_end) / 2;
}

/** How far it can speak, in the direction of a neighbour or of NULL. A gap is the kernel's time. */
static uint64_t reach_ns(const struct sighting *own, const struct sighting *neighbour)
{
	bool both_yield =
		neighbour && neighbour->code == HW_POLLS_AT_YIELD && own->code == HW_POLLS_AT_YIELD;
	return (uint64_t)own->period_ns * (both_yield ? MOST_DROPPED : 1);
}

/** Moves forwards through a thread's intervals. */
struct clock {
	const struct hw_interval *at, *last;
	uint64_t before_ns;
};

/** When the thread had seemed to work for that long. */
static uint64_t time_at(struct clock *clock, uint64_t worked_ns)
{
	for (;; clock->at++) {
		uint64_t length_ns = hw_seems_to_work(clock->at) ? hw_length(clock->at) : 0;
		if (worked_ns < clock->before_ns + length_ns || clock->at == clock->last)
			return HW_MIN(clock->at->begin + worked_ns - clock->before_ns,
				      clock->at->end);
		clock->before_ns += length_ns;
	}
}

static bool is_same_call(const struct hw_calls *calls, uint32_t a, uint32_t b)
{
	return calls->nodes.at[a].parent == calls->nodes.at[b].parent &&
	       calls->nodes.at[a].function == calls->nodes.at[b].function;
}

void hw_find_sampled_polls(const struct hw_syncs *syncs, uint32_t thread, hw_polls *ret)
{
	const hw_intervals *intervals = &syncs->model->activities[thread].intervals;
	const hw_samples *samples = &syncs->histories->of[thread].samples;
	if (!has_polling_sample(syncs->calls, samples))
		return;
	HW_AUTO_FREE sightings all = {0};
	list_sightings(syncs->calls, samples, intervals, &all);
	judge_sightings(&all);
	uint32_t creator = syncs->threads->all.at[thread].creator;
	if (creator != HW_NONE && all.count)
		consult_creator(syncs->calls, &syncs->histories->of[creator].samples, &all);
	struct clock clock = {intervals->at, hw_vec_last(intervals), 0};
	hw_vec_each(own, &all) {
		if (!own->polls)
			continue;
		const struct sighting *before = own > all.at ? own - 1 : NULL,
				      *after = own < hw_vec_last(&all) ? own + 1 : NULL;
		uint64_t from_ns = own->at - HW_MIN(own->at, reach_ns(own, before));
		uint64_t begin = time_at(&clock, HW_MAX(from_ns, before ? end_of(before) : 0));
		uint64_t end = time_at(&clock, HW_MIN(own->at + reach_ns(own, after), end_of(own)));
		if (ret->count && hw_vec_last(ret)->end == begin &&
		    is_same_call(syncs->calls, hw_vec_last(ret)->node, own->node))
			hw_vec_last(ret)->end = end;
		else if (begin < end)
			hw_vec_push(ret, (struct hw_poll){begin, end, .node = own->node});
	}
}
