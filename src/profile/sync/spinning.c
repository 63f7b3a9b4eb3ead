#include "profile/sync/spinning.h"

struct splitter {
	const struct hw_lock_wait *waits;
	const struct hw_keyed_id *next, *end; ///< The thread's waits, in order.
	hw_intervals split;
};

static void add_part(struct splitter *splitter, struct hw_interval *rest, uint64_t until,
		     uint32_t lock_wait, bool polls)
{
	if (until <= rest->begin)
		return;
	struct hw_interval part = *rest;
	rest->begin = part.end = until;
	part.lock_wait = lock_wait;
	part.polls = polls;
	hw_vec_push(&splitter->split, part);
}

static void split_interval(struct splitter *splitter, struct hw_interval rest)
{
	const struct hw_lock_wait *waits = splitter->waits;
	while (splitter->next < splitter->end && waits[splitter->next->id].end <= rest.begin)
		splitter->next++;
	rest.lock_wait = HW_NONE;
	// A run may have been widened a little, but a block begins after the call that blocks.
	if (rest.state == HW_BLOCKED) {
		uint64_t middle = rest.begin + hw_length(&rest) / 2;
		for (const struct hw_keyed_id *at = splitter->next;
		     at < splitter->end && at->key <= middle; at++)
			if (waits[at->id].end >= middle && rest.lock_wait == HW_NONE)
				rest.lock_wait = at->id;
		hw_vec_push(&splitter->split, rest);
		return;
	}
	size_t before = splitter->split.count;
	for (const struct hw_keyed_id *at = splitter->next;
	     at < splitter->end && at->key < rest.end; at++) {
		const struct hw_lock_wait *wait = &waits[at->id];
		// Once it has been let go, a thread that lacks a CPU holds the work up.
		uint64_t until =
			HW_MIN(rest.state == HW_READY ? wait->woken_at : wait->end, rest.end);
		if (!wait->spins)
			continue;
		add_part(splitter, &rest, wait->begin, HW_NONE, false);
		add_part(splitter, &rest, until, at->id, true);
		add_part(splitter, &rest, HW_MIN(wait->end, rest.end), at->id, false);
	}
	if (rest.begin < rest.end || splitter->split.count == before)
		hw_vec_push(&splitter->split, rest);
}

void hw_split_at_spinning(const struct hw_syncs *syncs)
{
	HW_AUTO_FREE hw_keyed_ids *by_thread =
		hw_new_array(hw_keyed_ids, syncs->threads->all.count);
	for (uint32_t id = 0; id < syncs->locks->waits.count; id++) {
		const struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
		if (wait->begin < wait->end)
			hw_vec_push(&by_thread[wait->thread],
				    (struct hw_keyed_id){wait->begin, id});
	}
	for (size_t thread = 0; thread < syncs->threads->all.count; thread++) {
		hw_keyed_ids *waits = &by_thread[thread];
		struct hw_activity *activity = &syncs->model->activities[thread];
		if (!waits->count) {
			hw_vec_each(interval, &activity->intervals)
				interval->lock_wait = HW_NONE;
			continue;
		}
		hw_sort_by_key(waits);
		struct splitter splitter = {syncs->locks->waits.at, waits->at,
					    .end = hw_vec_last(waits) + 1};
		hw_vec_reserve(&splitter.split, activity->intervals.count);
		hw_vec_each(interval, &activity->intervals)
			split_interval(&splitter, *interval);
		hw_vec_deinit(&activity->intervals);
		activity->intervals = splitter.split;
		hw_vec_deinit(waits);
	}
}
