#include "profile/replay/delays.h"

#include "profile/replay/wake_ups.h"
#include "profile/select/selection_time.h"

#include <math.h>

enum { FEWEST_PACED = 6, STEADIER_BY = 3 };

/** One thread's sleeps and timeouts at one place. */
struct series {
	const struct hw_wait *last;
	uint64_t last_span_ns;
	uint32_t count;
	/** How often the time between two wake-ups was far steadier than the sleep, and the
	 * reverse. */
	uint32_t steady_spans, steady_lengths;
};

struct delayer {
	struct hw_draft *draft;
	const struct hw_profile *profile;
	struct hw_map numbers; ///< Of the series, by thread and node.
	HW_VEC(struct series) series;
	const struct hw_wait *last_timed;
};

bool hw_is_delay(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	// Between two tasks, a thread of a team only waits for there to be more.
	bool is_in_team =
		known && hw_lock_traits(profile->locks.all.at[known->lock].kind)->is_openmp_meeting;
	return !hw_follows_edge(profile, wait) && !is_in_team;
}

static struct series *series_of(struct delayer *delayer, const struct hw_wait *wait)
{
	uint32_t id = hw_map_number(&delayer->numbers, hw_pair(wait->thread, wait->node));
	hw_vec_extend(&delayer->series, (size_t)id + 1, 0);
	return &delayer->series.at[id];
}

static void vote_on_pace(struct series *series, const struct hw_wait *wait)
{
	uint64_t span_ns = series->last ? wait->end - series->last->end : 0;
	if (series->count++ >= 2) {
		double span_change = fabs((double)span_ns - (double)series->last_span_ns);
		double length_change = fabs((double)(wait->end - wait->begin) -
					    (double)(series->last->end - series->last->begin));
		series->steady_spans += span_change * STEADIER_BY < length_change;
		series->steady_lengths += length_change * STEADIER_BY <= span_change;
	}
	series->last = wait;
	series->last_span_ns = span_ns;
}

/** Where work and sleep are both steady, nothing tells a fixed sleep from one until a deadline. */
static uint8_t paced_outlooks(const struct series *series)
{
	if (series->count < FEWEST_PACED || series->steady_lengths * 3 > series->count)
		return 0;
	return series->steady_spans > 2 * series->steady_lengths + series->count / 4 ? HW_ALWAYS
										     : HW_AT_WORST;
}

static bool is_at_same_call(const struct hw_profile *profile, const struct hw_wait *a,
			    const struct hw_wait *b)
{
	const struct hw_node *nodes = profile->calls.nodes.at;
	return a->node == b->node ||
	       (nodes[a->node].asker == nodes[b->node].asker && nodes[a->node].asker != HW_NONE);
}

/** By wait: the one that ends its series of timeouts, or HW_NONE. */
static uint32_t *find_series_ends(const struct hw_profile *profile, const uint32_t *awaited_at)
{
	uint32_t *ends = hw_new_ids(profile->waits.count), next = HW_NONE;
	for (uint32_t id = (uint32_t)profile->waits.count; id-- > 0;) {
		const struct hw_wait *wait = &profile->waits.at[id];
		if (next != HW_NONE && profile->waits.at[next].thread != wait->thread)
			next = HW_NONE;
		if (awaited_at[id] != HW_NONE && !hw_awaits_holder(profile, wait))
			next = id;
		else if (next != HW_NONE && wait->ender == HW_ENDER_TIMER &&
			 is_at_same_call(profile, wait, &profile->waits.at[next]))
			ends[id] = next;
	}
	return ends;
}

static bool is_sleep(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return wait->caught == HW_NONE ||
	       profile->result.catches.at[wait->caught].kind == HW_WAIT_SLEEP;
}

static struct hw_action delay_for(struct delayer *delayer, const struct hw_wait *wait)
{
	const struct hw_selection *selection = delayer->draft->selection;
	struct hw_action delay = hw_new_action(HW_DELAY, wait->thread);
	delay.subject = (uint32_t)(wait - delayer->profile->waits.at);
	delay.ns =
		(float)((double)(wait->end - wait->begin) +
			fmin((double)(wait->resumed - wait->end), delayer->draft->script->wake_ns));
	delay.is_selected = selection->has_thread[wait->thread] &&
			    selection->has_node[wait->node] &&
			    hw_selection_touches(selection, wait->thread, wait->begin, wait->end);
	if (wait->ender != HW_ENDER_TIMER)
		return delay;
	if (hw_lock_wait_of(delayer->profile, wait) || !is_sleep(delayer->profile, wait))
		delay.recorded_at = (float)wait->end;
	const struct hw_wait *last = delayer->last_timed;
	if (last && last->thread == wait->thread) {
		delay.paced_in = paced_outlooks(series_of(delayer, wait));
		delay.span_ns = (float)(wait->resumed - last->resumed);
	}
	delayer->last_timed = wait;
	return delay;
}

/**
 * All of a call's waits for a device go at its return. A sample of kernel time arrives only then,
 * and must fall in the same piece of work as the time that it stands for.
 */
static uint64_t time_of_cue(const struct hw_profile *profile, const struct hw_wait *wait)
{
	const struct hw_catch_row *call = wait->caught == HW_NONE || wait->is_estimated
						  ? NULL
						  : &profile->result.catches.at[wait->caught];
	return call && call->ns && call->kind == HW_WAIT_FILE
		       ? HW_MAX(call->time + call->ns, wait->resumed)
		       : wait->resumed;
}

void hw_draft_delays(struct hw_draft *draft, const uint32_t *awaited_at)
{
	const struct hw_profile *profile = draft->profile;
	struct delayer delayer = {draft, .profile = profile};
	hw_vec_each(wait, &profile->waits)
		if (wait->ender == HW_ENDER_TIMER)
			vote_on_pace(series_of(&delayer, wait), wait);
	HW_AUTO_FREE uint32_t *series_ends = find_series_ends(profile, awaited_at);
	for (uint32_t id = 0; id < profile->waits.count; id++) {
		const struct hw_wait *wait = &profile->waits.at[id];
		bool was_cut_off = draft->script->is_cut_short &&
				   wait->end >= profile->threads.at[wait->thread].end;
		if (awaited_at[id] != HW_NONE || !hw_is_delay(profile, wait) || was_cut_off)
			continue;
		struct hw_action delay = delay_for(&delayer, wait);
		if (series_ends[id] != HW_NONE) {
			delay.until = awaited_at[series_ends[id]];
			delay.source =
				draft->script->actions.at[draft->drafted.at[delay.until].action]
					.source;
		}
		hw_draft_act(draft, delay, time_of_cue(profile, wait), wait->node);
	}
	hw_map_deinit(&delayer.numbers);
	hw_vec_deinit(&delayer.series);
}
