#include "profile/contention/judge.h"

#include "profile/calls/lock_calls.h"
#include "profile/contention/turns.h"

/** What would show that a wait is contention. */
enum proof {
	NOTHING,
	ITS_CALL,
	SWAPPING, ///< hw_roles_swap.
	TURNS,	  ///< That, and hw_exclusion_of.
};

/** Waits with one lock, one node and one waker's node. */
struct likeness {
	uint32_t group; ///< HW_NONE unless the proof needs other waits.
	enum proof proof;
};

struct group {
	enum proof proof;
	bool is_proven;
};

struct judge {
	const struct hw_scene *scene;
	const struct hw_locks *locks;
	const struct hw_lock_wait *waits;
	size_t count;
	struct hw_map call_ids, node_pairs, likeness_ids;
	HW_VEC(struct hw_lock_call) calls;
	HW_VEC(struct likeness) likenesses;
	struct hw_interner group_keys;
	HW_VEC(struct group) groups;
};

static struct hw_lock_call call_at(struct judge *judge, uint32_t node)
{
	uint32_t id = hw_map_number(&judge->call_ids, node);
	if (id == judge->calls.count)
		hw_vec_push(&judge->calls, hw_lock_call_at(judge->scene->calls, node));
	return judge->calls.at[id];
}

static struct likeness in_group(struct judge *judge, enum proof proof, uint32_t lock,
				uint64_t place)
{
	const uint64_t key[] = {hw_pair(proof, lock), place};
	uint32_t id = hw_intern_bytes(&judge->group_keys, key, sizeof(key));
	if (id == judge->groups.count)
		hw_vec_push(&judge->groups, (struct group){proof, false});
	return (struct likeness){id, proof};
}

static struct likeness classify(struct judge *judge, const struct hw_lock_wait *wait)
{
	const struct hw_calls *calls = judge->scene->calls;
	struct hw_lock_call call = call_at(judge, wait->node);
	if (call.role == HW_TAKES_MUTEX || call.role == HW_ENTERS_JAVA_MONITOR)
		return (struct likeness){HW_NONE, ITS_CALL};
	if (wait->waker_node == HW_NONE)
		return (struct likeness){HW_NONE, NOTHING};
	if (wait->lock != HW_NONE &&
	    hw_lock_traits(judge->locks->all.at[wait->lock].kind)->is_posted)
		return in_group(judge, SWAPPING, wait->lock, UINT64_MAX);
	if (call.role == HW_TAKES_LOCK)
		return in_group(judge, SWAPPING, wait->lock, call.function);
	uint32_t waits_at = hw_bracket_of(calls, wait->node, wait->waker_node).waits_at;
	return waits_at == HW_NONE
		       ? (struct likeness){HW_NONE, NOTHING}
		       : in_group(judge, TURNS, wait->lock, hw_site_key(calls, waits_at));
}

static bool was_woken(const struct hw_lock_wait *wait)
{
	return wait->waker != HW_NONE && wait->waker != wait->thread && wait->waker_node != HW_NONE;
}

static struct likeness likeness_of(struct judge *judge, struct hw_lock_wait wait)
{
	wait.waker_node = was_woken(&wait) ? wait.waker_node : HW_NONE;
	uint32_t nodes = hw_map_number(&judge->node_pairs, hw_pair(wait.node, wait.waker_node));
	uint32_t id = hw_map_number(&judge->likeness_ids, hw_pair(nodes, wait.lock));
	if (id == judge->likenesses.count) {
		struct likeness likeness = classify(judge, &wait);
		hw_vec_push(&judge->likenesses, likeness);
	}
	return judge->likenesses.at[id];
}

static hw_keyed_ids *list_begins(const struct judge *judge)
{
	hw_keyed_ids *begins = hw_new_array(hw_keyed_ids, judge->scene->histories->count);
	for (uint32_t id = 0; id < judge->count; id++)
		hw_vec_push(&begins[judge->waits[id].thread],
			    (struct hw_keyed_id){judge->waits[id].begin, id});
	for (size_t thread = 0; thread < judge->scene->histories->count; thread++)
		hw_sort_by_key(&begins[thread]);
	return begins;
}

/** A condition is nearly always a queue's, so it takes more to show that it is a lock's. */
static bool runs_in_turn(const struct judge *judge, const struct hw_turns *turns,
			 const hw_keyed_ids *begins)
{
	uint32_t lock = turns->all[turns->chosen->id].lock;
	bool is_condition = lock != HW_NONE && judge->locks->all.at[lock].kind == HW_LOCK_CONDITION;
	return hw_exclusion_of(judge->scene, turns, begins) >=
	       (is_condition ? HW_IN_TURN_WITH_OTHER_WORK : HW_IN_TURN);
}

static void try_groups(struct judge *judge, const struct likeness *likenesses)
{
	if (!judge->groups.at)
		return;
	HW_AUTO_FREE hw_keyed_ids grouped = {0};
	for (uint32_t id = 0; id < judge->count; id++)
		if (likenesses[id].group != HW_NONE)
			hw_vec_push(&grouped, (struct hw_keyed_id){judge->waits[id].woken_at, id});
	hw_sort_by_key(&grouped);
	hw_vec_each(item, &grouped)
		item->key = likenesses[item->id].group;
	hw_sort_by_key(&grouped);
	HW_AUTO_FREE hw_keyed_ids *begins = NULL;
	for (size_t first = 0, end = 0; first < grouped.count; first = end) {
		end = hw_end_of_run(&grouped, first);
		struct group *group = &judge->groups.at[grouped.at[first].key];
		struct hw_turns turns = {judge->waits, &grouped.at[first], end - first};
		if (!hw_roles_swap(&turns))
			continue;
		if (group->proof == TURNS && !begins)
			begins = list_begins(judge);
		group->is_proven = group->proof == SWAPPING || runs_in_turn(judge, &turns, begins);
	}
	for (size_t thread = 0; begins && thread < judge->scene->histories->count; thread++)
		hw_vec_deinit(&begins[thread]);
}

/** Each lock, and else each node, goes the way of most of its waiting. */
static void vote(const struct judge *judge, const struct likeness *likenesses, enum hw_verdict *ret)
{
	size_t lock_count = judge->locks->all.count;
	HW_AUTO_FREE int64_t *votes =
		hw_new_array(int64_t, lock_count + judge->scene->calls->nodes.count);
	for (int pass = 0; pass < 2; pass++) {
		for (size_t id = 0; id < judge->count; id++) {
			const struct hw_lock_wait *wait = &judge->waits[id];
			int64_t *own = &votes[wait->lock == HW_NONE ? lock_count + wait->node
								    : wait->lock];
			int64_t ns = (int64_t)(wait->end - wait->begin) + 1;
			uint32_t group = likenesses[id].group;
			if (pass)
				ret[id] = *own <= 0			  ? HW_RESTS
					  : likenesses[id].proof == TURNS ? HW_CONTENDS_IN_BRACKET
									  : HW_CONTENDS;
			else if (likenesses[id].proof == ITS_CALL ||
				 (group != HW_NONE && judge->groups.at[group].is_proven))
				*own += ns;
			else if (was_woken(wait))
				*own -= ns;
		}
	}
}

void hw_judge_waits(const struct hw_scene *scene, const struct hw_locks *locks,
		    const struct hw_lock_wait *waits, size_t count, enum hw_verdict *ret)
{
	struct judge judge = {scene, locks, waits, .count = count};
	HW_AUTO_FREE struct likeness *likenesses = hw_new_array(struct likeness, count);
	for (size_t id = 0; id < count; id++)
		likenesses[id] = likeness_of(&judge, waits[id]);
	try_groups(&judge, likenesses);
	vote(&judge, likenesses, ret);
	hw_map_deinit(&judge.call_ids);
	hw_map_deinit(&judge.node_pairs);
	hw_map_deinit(&judge.likeness_ids);
	hw_vec_deinit(&judge.calls);
	hw_vec_deinit(&judge.likenesses);
	hw_interner_deinit(&judge.group_keys);
	hw_vec_deinit(&judge.groups);
}
