#include "profile/sync/idle_polling.h"

#include "base/clock.h"
#include "profile/sync/sampled_polling.h"

/** An interrupt, such as a sample's, breaks a run of yields for up to this long. */
#define LONGEST_BREAK_NS (30 * HW_US)
/** The runtime reports the last of a run only at the next yield, so this much may be missing. */
#define LONGEST_UNREPORTED_NS (600 * HW_US)

/** Whether the thread had no time to do anything between two runs of yields. */
static bool is_mere_break(const struct hw_syncs *syncs, uint32_t thread, uint64_t begin,
			  uint64_t end)
{
	if (end <= begin + LONGEST_BREAK_NS)
		return true;
	if (syncs->histories->wait_resolution_ns) // Then it is a guess when it was preempted.
		return false;
	const hw_intervals *intervals = &syncs->model->activities[thread].intervals;
	uint64_t running_ns = 0;
	for (const struct hw_interval *at = hw_interval_at(intervals, begin);
	     at <= hw_vec_last(intervals) && at->begin < end; at++) {
		if (at->state == HW_RUNNING && at->end > begin)
			running_ns += HW_MIN(at->end, end) - HW_MAX(at->begin, begin);
		if (at->state == HW_BLOCKED || running_ns > LONGEST_BREAK_NS)
			return false;
	}
	return true;
}

static void add_yields(const struct hw_syncs *syncs, const struct hw_sync_row *row, hw_polls *polls)
{
	// The first yield of a run may have been reported by itself.
	if (polls->count && hw_vec_last(polls)->is_lone_yield &&
	    row->time < (hw_vec_last(polls)->begin + hw_vec_last(polls)->end) / 2)
		polls->count--;
	struct hw_poll *last = polls->count ? hw_vec_last(polls) : NULL;
	if (!last && row->stack == HW_NONE)
		return;
	struct hw_poll poll = {
		HW_MAX(row->time, last ? last->end : 0),
		HW_MIN(row->time + HW_MIN(row->ns, HW_LONGEST_NS), syncs->input->elapsed_ns),
		row->stack == HW_NONE ? last->node : syncs->calls->node_of_stack[row->stack],
		row->count == 1};
	if (poll.begin >= poll.end)
		return;
	syncs->calls->nodes.at[poll.node].polling = HW_POLLS_AT_YIELD;
	bool goes_on = last && !last->is_lone_yield && !poll.is_lone_yield &&
		       is_mere_break(syncs, row->thread, last->end, poll.begin);
	if (goes_on)
		last->end = last->node == poll.node ? poll.end : poll.begin;
	if (!goes_on || last->node != poll.node)
		hw_vec_push(polls, poll);
}

/** A thread that ends just after its last report has polled until it was told to end. */
static void add_unreported(const struct hw_thread *thread, hw_polls *polls)
{
	struct hw_poll *last = polls->count ? hw_vec_last(polls) : NULL;
	if (last && !last->is_lone_yield && thread->end - last->end < LONGEST_UNREPORTED_NS)
		last->end = thread->end;
}

struct splitter {
	const hw_keyed_ids *known; ///< Where the thread's intervals that poll already do so.
	const struct hw_poll *next, *end;
	bool takes_waking; ///< Even once it is woken, the thread has no work to do.
	struct hw_activity *activity;
	hw_intervals split;
	hw_keyed_ids places;
};

static void note_place(hw_keyed_ids *places, uint64_t time, uint32_t node)
{
	if (!places->count || hw_vec_last(places)->id != node)
		hw_vec_push(places, (struct hw_keyed_id){time, node});
}

/** `poll` is NULL for a part that is in none. */
static void add_part(struct splitter *splitter, struct hw_interval *rest, uint64_t until,
		     const struct hw_poll *poll)
{
	if (until <= rest->begin)
		return;
	struct hw_interval part = *rest;
	rest->begin = part.end = until;
	if (poll) {
		part.polls = !poll->is_lone_yield;
		part.has_yielded = poll->is_lone_yield;
		note_place(part.polls ? &splitter->places : &splitter->activity->yields, part.begin,
			   poll->node);
	}
	hw_vec_push(&splitter->split, part);
}

static void split_interval(struct splitter *splitter, struct hw_interval rest)
{
	while (splitter->next < splitter->end && splitter->next->end <= rest.begin)
		splitter->next++;
	if (rest.polls && rest.lock_wait == HW_NONE)
		note_place(&splitter->places, rest.begin, hw_place_at(splitter->known, rest.begin));
	if (rest.polls || rest.lock_wait != HW_NONE || rest.state == HW_BLOCKED ||
	    (rest.after_wake && !splitter->takes_waking) || !hw_length(&rest)) {
		hw_vec_push(&splitter->split, rest);
		return;
	}
	for (const struct hw_poll *poll = splitter->next;
	     poll < splitter->end && poll->begin < rest.end; poll++) {
		if (poll->is_lone_yield && rest.state != HW_READY)
			continue;
		add_part(splitter, &rest, poll->begin, NULL);
		add_part(splitter, &rest, HW_MIN(poll->end, rest.end), poll);
	}
	add_part(splitter, &rest, rest.end, NULL);
}

/** Leaves `polls` empty. */
static void split_thread(const struct hw_syncs *syncs, uint32_t thread, hw_polls *polls)
{
	if (!polls->count)
		return;
	struct hw_activity *activity = &syncs->model->activities[thread];
	struct splitter splitter = {&syncs->polls[thread], polls->at, hw_vec_last(polls) + 1,
				    syncs->threads->all.at[thread].only_polls,
				    .activity = activity};
	hw_vec_each(interval, &activity->intervals)
		split_interval(&splitter, *interval);
	hw_vec_deinit(&activity->intervals);
	activity->intervals = splitter.split;
	hw_vec_deinit(&syncs->polls[thread]);
	syncs->polls[thread] = splitter.places;
	polls->count = 0;
}

void hw_split_at_idle_polling(const struct hw_syncs *syncs)
{
	HW_AUTO_FREE hw_polls *by_thread = hw_new_array(hw_polls, syncs->threads->all.count);
	hw_vec_each(row, &syncs->result->syncs)
		if (row->action == HW_SYNC_YIELDS && row->time < syncs->input->elapsed_ns)
			add_yields(syncs, row, &by_thread[row->thread]);
	bool may_be_sampled = false;
	hw_vec_each(node, &syncs->calls->nodes)
		may_be_sampled |= node->polling != HW_POLLS_NOT;
	for (uint32_t thread = 0; thread < syncs->threads->all.count; thread++) {
		HW_AUTO_FREE hw_polls polls = by_thread[thread];
		add_unreported(&syncs->threads->all.at[thread], &polls);
		split_thread(syncs, thread, &polls);
		if (syncs->threads->all.at[thread].only_polls) {
			uint32_t node =
				hw_calls_child(syncs->calls, HW_NONE, HW_PSEUDO_KERNEL_POLLING);
			hw_vec_push(&polls, (struct hw_poll){0, UINT64_MAX, .node = node});
		} else if (may_be_sampled) {
			hw_find_sampled_polls(syncs, thread, &polls);
		}
		split_thread(syncs, thread, &polls);
	}
}
