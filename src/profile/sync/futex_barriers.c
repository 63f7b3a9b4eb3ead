#include "profile/sync/futex_barriers.h"

#include <string.h>

/**
 * By node: whether it is in a runtime's or a wrapper's barrier. Behavior alone cannot tell that:
 * where one thread is always last, it looks just like a producer that wakes its consumers.
 */
static bool *find_barrier_calls(const struct hw_calls *calls)
{
	HW_AUTO_FREE bool *is_named = hw_new_array(bool, calls->functions.count);
	for (size_t id = 0; id < calls->functions.count; id++) {
		const struct hw_function *function = &calls->functions.at[id];
		is_named[id] = (function->is_system || function->wraps_locks) &&
			       strcasestr(function->name, "barrier");
	}
	bool *inside = hw_new_array(bool, calls->nodes.count);
	for (size_t id = 0; id < calls->nodes.count; id++) {
		const struct hw_node *node = &calls->nodes.at[id];
		const struct hw_function *function = &calls->functions.at[node->function];
		inside[id] = is_named[node->function] ||
			     ((function->is_system || function->wraps_locks) &&
			      node->parent != HW_NONE && inside[node->parent]);
	}
	return inside;
}

/** A thread that uses the barrier in hand, from one of its phases to another. */
struct member {
	uint32_t thread;
	uint32_t first, last; ///< Gatherings.
};

struct finder {
	struct hw_syncs *syncs;
	const bool *is_in_barrier;
	HW_VEC(struct member) members;
	struct hw_map member_of_thread, sleepers; ///< The second by gathering and thread.
};

static void note_member(struct finder *finder, uint32_t thread, uint32_t gathering)
{
	uint32_t id = hw_map_number(&finder->member_of_thread, thread);
	if (id == finder->members.count)
		hw_vec_push(&finder->members, (struct member){thread, gathering, gathering});
	finder->members.at[id].last = gathering;
}

static void add_sleeper(struct finder *finder, uint32_t id, uint32_t gathering)
{
	struct hw_syncs *syncs = finder->syncs;
	struct hw_lock_wait *wait = &syncs->locks->waits.at[id];
	// A wait that was over before the release had come too late for the one before.
	if (wait->end < syncs->gatherings.at[gathering].released && !wait->gave_up)
		return;
	uint32_t *first = hw_map_at(&finder->sleepers, hw_pair(gathering, wait->thread));
	wait->is_continued = *first != HW_NONE;
	*first = id;
	syncs->details.at[id].gathering = gathering;
	note_member(finder, wait->thread, gathering);
}

/** A thread that comes last, or nearly, does not sleep. It has passed the barrier all the same. */
static void add_latecomers(struct finder *finder, const struct member *member)
{
	struct hw_syncs *syncs = finder->syncs;
	for (uint32_t id = member->first; id <= member->last; id++) {
		const struct hw_gathering *gathering = &syncs->gatherings.at[id];
		if (hw_map_get(&finder->sleepers, hw_pair(id, member->thread)) != HW_NONE)
			continue;
		uint32_t wait = hw_add_lock_wait(syncs, member->thread, gathering->lock,
						 gathering->last_node, gathering->released);
		syncs->details.at[wait].gathering = id;
	}
}

/** `waits` are the lock's, by their begin. */
static void gather(struct finder *finder, uint32_t id, const struct hw_keyed_id *waits,
		   size_t count)
{
	struct hw_syncs *syncs = finder->syncs;
	struct hw_lock *lock = &syncs->locks->all.at[id];
	size_t next = 0;
	hw_vec_each(release, &lock->releases) {
		if (!release->wakes_all || !finder->is_in_barrier[release->node])
			continue;
		lock->kind = HW_LOCK_BARRIER;
		uint32_t gathering = (uint32_t)syncs->gatherings.count;
		hw_vec_push(&syncs->gatherings,
			    (struct hw_gathering){release->time, id, HW_NONE, release->thread,
						  release->node, .is_on_futex = true});
		note_member(finder, release->thread, gathering);
		for (;
		     next < count && syncs->locks->waits.at[waits[next].id].begin <= release->time;
		     next++)
			add_sleeper(finder, waits[next].id, gathering);
	}
	hw_vec_each(member, &finder->members)
		add_latecomers(finder, member);
	finder->members.count = 0;
	hw_map_deinit(&finder->member_of_thread);
	hw_map_deinit(&finder->sleepers);
}

void hw_find_futex_barriers(struct hw_syncs *syncs)
{
	const struct hw_locks *locks = syncs->locks;
	HW_AUTO_FREE bool *is_in_barrier = find_barrier_calls(syncs->calls);
	HW_AUTO_FREE hw_keyed_ids waits = {0};
	for (uint32_t id = 0; id < locks->waits.count; id++) {
		const struct hw_lock_wait *wait = &locks->waits.at[id];
		if (locks->all.at[wait->lock].releases.count && wait->sum == HW_NONE &&
		    syncs->details.at[id].gathering == HW_NONE && is_in_barrier[wait->node])
			hw_vec_push(&waits, (struct hw_keyed_id){wait->lock, id});
	}
	hw_sort_by_key(&waits);
	struct finder finder = {.syncs = syncs, .is_in_barrier = is_in_barrier};
	for (size_t first = 0, end = 0; first < waits.count; first = end) {
		end = hw_end_of_run(&waits, first);
		gather(&finder, (uint32_t)waits.at[first].key, &waits.at[first], end - first);
	}
	hw_vec_deinit(&finder.members);
}
