#include "profile/sync/wait_stacks.h"

#include "base/clock.h"

enum { LENGTH_CLASSES = 65, CLASS_COUNT = 2 * LENGTH_CLASSES };
/** Only a path that was caught this often is taken to be that of waits that were not caught. */
enum { FEWEST_CATCHES_OF_PATH = 3 };
/** The recorder looks about every 5 ms, so it misses a wait this long only if it was held up. */
#define SURELY_CAUGHT_NS (250 * HW_MS)
/** A run is widened by about this much at most, which makes a timeout look early. */
#define WAKE_SLACK_NS (50 * HW_US)

/** Waits are alike if their lengths have the same power of two, and both or neither is a join. */
static unsigned class_of(const struct hw_wait *wait)
{
	uint64_t length = wait->end - wait->begin;
	unsigned bits = length ? 64 - (unsigned)__builtin_clzll(length) : 0;
	return wait->joined == HW_NONE ? bits : LENGTH_CLASSES + bits;
}

static void list_waits(const struct hw_syncs *syncs, uint32_t thread)
{
	const struct hw_history *history = &syncs->histories->of[thread];
	struct hw_activity *activity = &syncs->model->activities[thread];
	const struct hw_result *result = syncs->result;
	activity->first_wait = (uint32_t)syncs->model->waits.count;
	size_t next_catch = 0, next_join = 0;
	hw_vec_each(interval, &activity->intervals) {
		if (interval->state != HW_BLOCKED && !interval->polls)
			continue;
		struct hw_wait wait = {.begin = interval->begin,
				       .end = interval->end,
				       .resumed = interval->end,
				       .thread = thread,
				       .caught = HW_NONE,
				       .joined = HW_NONE,
				       .lock_wait = interval->lock_wait,
				       .polls = interval->polls};
		interval->wait = (uint32_t)syncs->model->waits.count;
		if (wait.polls) {
			hw_vec_push(&syncs->model->waits, wait);
			continue;
		}
		struct hw_interval *next = interval + 1, *last = hw_vec_last(&activity->intervals);
		for (; next <= last && next->after_wake; next++) {
			next->wait = interval->wait;
			wait.resumed = next->end;
		}
		// The run that follows may have been widened over the moment of the catch.
		uint64_t until = next <= last ? next->end : UINT64_MAX;
		for (; next_catch < history->catches.count; next_catch++) {
			const struct hw_catch_row *caught =
				&result->catches.at[history->catches.at[next_catch]];
			if (caught->time >= until)
				break;
			if (caught->time >= wait.begin) {
				wait.caught = history->catches.at[next_catch];
				wait.timed_out = caught->deadline && until >= caught->deadline &&
						 wait.resumed + WAKE_SLACK_NS >= caught->deadline;
			}
		}
		while (next_join < history->joins.count &&
		       history->joins.at[next_join].end <= wait.begin)
			next_join++;
		if (next_join < history->joins.count &&
		    history->joins.at[next_join].begin <= wait.begin)
			wait.joined = history->joins.at[next_join].thread;
		hw_vec_push(&syncs->model->waits, wait);
	}
	activity->wait_count = (uint32_t)syncs->model->waits.count - activity->first_wait;
}

/** A wait that the runtime saw has a stack of its own, and neither borrows nor lends. */
static bool can_lend(const struct hw_wait *wait)
{
	return wait->caught != HW_NONE && !wait->is_estimated && wait->lock_wait == HW_NONE;
}

static bool needs_stack(const struct hw_wait *wait)
{
	return wait->caught == HW_NONE && wait->lock_wait == HW_NONE && !wait->polls;
}

static void borrow(struct hw_wait *wait, const struct hw_wait *lender)
{
	wait->caught = lender->caught;
	wait->timed_out = lender->timed_out;
	wait->is_estimated = true;
}

/** From the nearest in time, so that a phase of the program keeps its own waits. */
static void borrow_within_thread(struct hw_wait *waits, size_t count)
{
	HW_AUTO_FREE uint32_t *earlier = hw_new_ids(count);
	uint32_t latest[CLASS_COUNT];
	memset(latest, 0xff, sizeof(latest));
	for (uint32_t i = 0; i < count; i++) {
		if (can_lend(&waits[i]))
			latest[class_of(&waits[i])] = i;
		earlier[i] = latest[class_of(&waits[i])];
	}
	memset(latest, 0xff, sizeof(latest));
	for (uint32_t i = (uint32_t)count; i-- > 0;) {
		uint32_t *later = &latest[class_of(&waits[i])], lender = earlier[i];
		if (can_lend(&waits[i])) {
			*later = i;
			continue;
		}
		if (lender == HW_NONE ||
		    (*later != HW_NONE &&
		     waits[*later].begin - waits[i].begin < waits[i].begin - waits[lender].begin))
			lender = *later;
		if (lender != HW_NONE && needs_stack(&waits[i]))
			borrow(&waits[i], &waits[lender]);
	}
}

/**
 * Where lengths are estimated, they say little of which waits are alike, and a caught wait has
 * taken some of its neighbours' time. Giving each the nearest catch's stack evens that out.
 */
static void borrow_from_neighbours(struct hw_wait *waits, size_t count, uint64_t within_ns)
{
	HW_AUTO_FREE hw_ids lenders = {0};
	for (uint32_t i = 0; i < count; i++)
		if (can_lend(&waits[i]))
			hw_vec_push(&lenders, i);
	for (size_t i = 0, next = 0; i < count; i++) {
		struct hw_wait *wait = &waits[i];
		next += next < lenders.count && lenders.at[next] < i;
		if (!needs_stack(wait))
			continue;
		uint64_t since = next ? wait->begin - waits[lenders.at[next - 1]].end : UINT64_MAX;
		uint64_t until = next < lenders.count ? waits[lenders.at[next]].begin - wait->end
						      : UINT64_MAX;
		if (HW_MIN(since, until) < within_ns)
			borrow(wait, &waits[lenders.at[next - (since <= until)]]);
	}
}

static uint64_t pool_and_class(const struct hw_syncs *syncs, const struct hw_wait *wait)
{
	return hw_pair(syncs->threads->all.at[wait->thread].pool, class_of(wait));
}

/** For threads too short to have had such a wait caught: from their pool's, in turn. */
static void borrow_within_pool(const struct hw_syncs *syncs)
{
	struct hw_map groups = {0};
	HW_AUTO_VEC(hw_ids) lenders = {0};
	for (uint32_t id = 0; id < syncs->model->waits.count; id++) {
		if (!can_lend(&syncs->model->waits.at[id]))
			continue;
		uint32_t group =
			hw_map_number(&groups, pool_and_class(syncs, &syncs->model->waits.at[id]));
		hw_vec_extend(&lenders, (size_t)group + 1, 0);
		hw_vec_push(&lenders.at[group], id);
	}
	HW_AUTO_FREE size_t *turns = hw_new_array(size_t, lenders.count);
	hw_vec_each(wait, &syncs->model->waits) {
		uint32_t group = hw_map_get(&groups, pool_and_class(syncs, wait));
		if (!needs_stack(wait) || group >= lenders.count)
			continue;
		const hw_ids *ids = &lenders.at[group];
		borrow(wait, &syncs->model->waits.at[ids->at[turns[group]++ % ids->count]]);
	}
	hw_vec_each(ids, &lenders)
		hw_vec_deinit(ids);
	hw_map_deinit(&groups);
}

/** Gives each wait its file. One that was seldom caught may be just one of many that were read. */
static void keep_repeated_objects(const struct hw_syncs *syncs)
{
	const struct hw_result *result = syncs->result;
	HW_AUTO_FREE uint32_t *catches = hw_new_array(uint32_t, result->strings.items.count);
	hw_vec_each(caught, &result->catches)
		if (caught->path != HW_NONE)
			catches[caught->path]++;
	hw_vec_each(wait, &syncs->model->waits) {
		wait->object =
			wait->caught == HW_NONE ? HW_NONE : result->catches.at[wait->caught].path;
		if (wait->object != HW_NONE && wait->is_estimated &&
		    catches[wait->object] < FEWEST_CATCHES_OF_PATH)
			wait->object = HW_NONE;
	}
}

static uint32_t unknown_place(const struct hw_syncs *syncs, const struct hw_wait *wait)
{
	if (wait->end - wait->begin < SURELY_CAUGHT_NS)
		return hw_pseudo_node(syncs, wait->thread, HW_PSEUDO_SHORT_WAITS);
	hw_warn(syncs->warnings,
		"Some long waits were not seen, and are [unrecorded]: hotwait was stopped "
		"too, as by Ctrl-Z, had no CPU, or was not allowed to look.");
	return hw_pseudo_node(syncs, wait->thread, HW_PSEUDO_UNRECORDED);
}

static uint32_t node_of(const struct hw_syncs *syncs, const struct hw_wait *wait)
{
	const struct hw_lock_wait *known =
		wait->lock_wait == HW_NONE ? NULL : &syncs->locks->waits.at[wait->lock_wait];
	const hw_keyed_ids *polls = &syncs->polls[wait->thread];
	if (wait->polls && !known)
		return polls->at[hw_vec_rank(polls, key, wait->begin) - 1].id;
	// One that polls is the same wait whether it is blocked or not.
	if (known && (wait->caught == HW_NONE || known->spins))
		return known->node;
	return wait->caught == HW_NONE
		       ? unknown_place(syncs, wait)
		       : syncs->calls->node_of_stack[syncs->result->catches.at[wait->caught].stack];
}

/**
 * Mends a lock wait's cut stack by the catch, which is of this very wait. A wait that was caught on
 * a futex, and that the runtime did not see, gets a lock wait of its own.
 */
static void share_with_lock(struct hw_syncs *syncs, struct hw_wait *wait)
{
	uint32_t lock = wait->caught == HW_NONE ? HW_NONE : syncs->lock_of_catch[wait->caught];
	if (wait->lock_wait != HW_NONE) {
		struct hw_lock_wait *known = &syncs->locks->waits.at[wait->lock_wait];
		if (syncs->calls->nodes.at[known->node].is_cut &&
		    !syncs->calls->nodes.at[wait->node].is_cut)
			known->node = wait->node;
	} else if (lock != HW_NONE && wait->joined == HW_NONE) {
		wait->lock_wait =
			hw_add_lock_wait(syncs, wait->thread, lock, wait->node, wait->begin);
		struct hw_lock_wait *bare = &syncs->locks->waits.at[wait->lock_wait];
		bare->woken_at = bare->end = wait->resumed;
		bare->gave_up = wait->timed_out;
		bare->is_estimated = wait->is_estimated;
	}
}

void hw_list_waits(struct hw_syncs *syncs)
{
	struct hw_sync_model *model = syncs->model;
	for (uint32_t id = 0; id < syncs->histories->count; id++) {
		list_waits(syncs, id);
		size_t count = model->activities[id].wait_count;
		if (!count)
			continue;
		struct hw_wait *own = &model->waits.at[model->activities[id].first_wait];
		if (syncs->histories->wait_resolution_ns)
			borrow_from_neighbours(own, count, syncs->histories->wait_resolution_ns);
		borrow_within_thread(own, count);
	}
	borrow_within_pool(syncs);
	keep_repeated_objects(syncs);
	hw_vec_each(wait, &model->waits) {
		wait->node = node_of(syncs, wait);
		share_with_lock(syncs, wait);
	}
}
