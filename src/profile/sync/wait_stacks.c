/**
 * @file Gives each wait a stack. A long wait is caught in the act. A short one is caught only by
 * chance, and the shorter the less often, so it borrows the stack of one of about its own length.
 */
#include "base/clock.h"
#include "profile/sync/syncs.h"

enum { LENGTH_CLASSES = 65, CLASS_COUNT = 2 * LENGTH_CLASSES };
#define BETWEEN_LOOKS_NS (5 * HW_MS)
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

static void list_waits(struct hw_profile *profile, uint32_t thread, struct hw_history *history)
{
	const struct hw_result *result = &profile->result;
	history->first_wait = (uint32_t)profile->waits.count;
	size_t next_catch = 0, next_join = 0;
	hw_vec_each(interval, &history->intervals) {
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
		interval->wait = (uint32_t)profile->waits.count;
		if (wait.polls) {
			hw_vec_push(&profile->waits, wait);
			continue;
		}
		struct hw_interval *next =
			interval != hw_vec_last(&history->intervals) ? interval + 1 : NULL;
		for (; next && next->after_wake;
		     next = next != hw_vec_last(&history->intervals) ? next + 1 : NULL) {
			next->wait = interval->wait;
			wait.resumed = next->end;
		}
		// The run that follows may have been widened over the moment of the catch.
		uint64_t until = next ? next->end : UINT64_MAX;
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
		hw_vec_push(&profile->waits, wait);
	}
	history->wait_count = (uint32_t)profile->waits.count - history->first_wait;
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
 * Estimated lengths say little of which waits are alike, and a caught wait has taken some of its
 * neighbours' time. Giving all time to the nearest look evens that out.
 */
static void borrow_from_neighbours(struct hw_wait *waits, size_t count)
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
		if (HW_MIN(since, until) < BETWEEN_LOOKS_NS)
			borrow(wait, &waits[lenders.at[next - (since <= until)]]);
	}
}

static uint64_t pool_and_class(const struct hw_profile *profile, const struct hw_wait *wait)
{
	return hw_pair(profile->threads.at[wait->thread].pool, class_of(wait));
}

/** For threads too short to have had such a wait caught: from their pool's, in turn. */
static void borrow_within_pool(struct hw_profile *profile)
{
	struct hw_map groups = {0};
	HW_AUTO_VEC(hw_ids) lenders = {0};
	for (uint32_t id = 0; id < profile->waits.count; id++) {
		if (!can_lend(&profile->waits.at[id]))
			continue;
		uint32_t group =
			hw_map_number(&groups, pool_and_class(profile, &profile->waits.at[id]));
		hw_vec_extend(&lenders, (size_t)group + 1, 0);
		hw_vec_push(&lenders.at[group], id);
	}
	HW_AUTO_FREE size_t *turns = hw_new_array(size_t, lenders.count);
	hw_vec_each(wait, &profile->waits) {
		uint32_t group = hw_map_get(&groups, pool_and_class(profile, wait));
		if (!needs_stack(wait) || group >= lenders.count)
			continue;
		const hw_ids *ids = &lenders.at[group];
		borrow(wait, &profile->waits.at[ids->at[turns[group]++ % ids->count]]);
	}
	hw_vec_each(ids, &lenders)
		hw_vec_deinit(ids);
	hw_map_deinit(&groups);
}

/** A path that was caught once says nothing of other waits, which may each have had their own. */
static void keep_repeated_objects(struct hw_profile *profile)
{
	const struct hw_result *result = &profile->result;
	HW_AUTO_FREE uint32_t *catches = hw_new_array(uint32_t, result->strings.items.count);
	hw_vec_each(caught, &result->catches)
		if (caught->path != HW_NONE)
			catches[caught->path]++;
	hw_vec_each(wait, &profile->waits) {
		wait->object =
			wait->caught == HW_NONE ? HW_NONE : result->catches.at[wait->caught].path;
		if (wait->object != HW_NONE && wait->is_estimated && catches[wait->object] < 3)
			wait->object = HW_NONE;
	}
}

static uint32_t unknown_place(struct hw_profile *profile, const struct hw_wait *wait)
{
	if (wait->end - wait->begin < SURELY_CAUGHT_NS)
		return hw_pseudo_node(profile, wait->thread, HW_PSEUDO_SHORT_WAITS);
	hw_warn(&profile->warnings,
		"Some long waits were not seen, and are [unrecorded]: hotwait was stopped "
		"too, as by Ctrl-Z, had no CPU, or was not allowed to look.");
	return hw_pseudo_node(profile, wait->thread, HW_PSEUDO_UNRECORDED);
}

static uint32_t node_of(struct hw_profile *profile, const struct hw_history *history,
			const struct hw_wait *wait)
{
	const struct hw_lock_wait *known = hw_lock_wait_of(profile, wait);
	if (wait->polls && !known)
		return history->mpi_polls.at[hw_vec_rank(&history->mpi_polls, key, wait->begin) - 1]
			.id;
	// One that polls is the same wait whether it is blocked or not.
	if (known && (wait->caught == HW_NONE || known->spins))
		return known->node;
	return wait->caught == HW_NONE
		       ? unknown_place(profile, wait)
		       : profile->calls
				 .node_of_stack[profile->result.catches.at[wait->caught].stack];
}

/** A catch is of this very wait, while the runtime's stack may be borrowed. */
static void share_with_lock(struct hw_syncs *syncs, struct hw_wait *wait)
{
	struct hw_profile *profile = syncs->profile;
	uint32_t lock = wait->caught == HW_NONE ? HW_NONE : syncs->lock_of_catch[wait->caught];
	if (wait->lock_wait != HW_NONE) {
		struct hw_lock_wait *known = &profile->locks.waits.at[wait->lock_wait];
		if (profile->calls.nodes.at[known->node].is_cut &&
		    !profile->calls.nodes.at[wait->node].is_cut)
			known->node = wait->node;
	} else if (lock != HW_NONE && wait->joined == HW_NONE) {
		wait->lock_wait =
			hw_add_lock_wait(syncs, wait->thread, lock, wait->node, wait->begin);
		struct hw_lock_wait *bare = &profile->locks.waits.at[wait->lock_wait];
		bare->woken_at = bare->end = wait->resumed;
		bare->gave_up = wait->timed_out;
		bare->is_estimated = wait->is_estimated;
	}
}

static void add_slices(struct hw_profile *profile, const struct hw_history *history, uint32_t id)
{
	const struct hw_wait *wait = &profile->waits.at[id];
	struct hw_slice slice = {.thread = wait->thread,
				 .node = wait->node,
				 .wait = wait->polls ? HW_NONE : id,
				 .lock_wait = wait->lock_wait,
				 .state = HW_BLOCKED,
				 .in_system = true,
				 .is_first = !wait->polls};
	if (wait->polls)
		slice.state = hw_interval_at(&history->intervals, wait->begin)->state == HW_RUNNING
				      ? HW_SPINNING
				      : HW_READY;
	// Even a wait that was all queueing counts as one.
	hw_each_overlap(piece, profile->threads.at[wait->thread].active, wait->begin,
			HW_MAX(wait->end, wait->begin + 1)) {
		slice.begin = piece.begin;
		slice.end = HW_MIN(piece.end, wait->end);
		slice.thread_ns = (double)(slice.end - slice.begin);
		hw_slices_add(&profile->slices, &slice);
		slice.is_first = false;
	}
}

/** A hypervisor steals from a thread that polls as it does from one that works. */
static void split_off_stolen(struct hw_profile *profile, const struct hw_history *history,
			     size_t first)
{
	double share = history->stolen_ns ? (double)history->stolen_ns /
						    (double)hw_running_ns(&history->intervals)
					  : 0;
	for (size_t i = first, end = hw_slices_count(&profile->slices); i < end && share > 0; i++) {
		struct hw_slice *slice = hw_slices_get(&profile->slices, i), stolen = *slice;
		uint64_t ns = (uint64_t)(share * slice->thread_ns);
		if (slice->state != HW_SPINNING || !ns)
			continue;
		stolen.state = HW_READY;
		stolen.begin = slice->end -= ns;
		slice->thread_ns -= stolen.thread_ns = (double)ns;
		hw_slices_set(&profile->slices, i, slice);
		hw_slices_add(&profile->slices, &stolen);
	}
}

void hw_list_waits(struct hw_syncs *syncs)
{
	struct hw_profile *profile = syncs->profile;
	struct hw_history *histories = syncs->histories;
	for (uint32_t id = 0; id < profile->threads.count; id++) {
		list_waits(profile, id, &histories[id]);
		if (!histories[id].wait_count)
			continue;
		struct hw_wait *own = &profile->waits.at[histories[id].first_wait];
		if (hw_has_estimated_states(profile))
			borrow_from_neighbours(own, histories[id].wait_count);
		borrow_within_thread(own, histories[id].wait_count);
	}
	borrow_within_pool(profile);
	keep_repeated_objects(profile);
	for (const struct hw_history *history = histories;
	     history < histories + profile->threads.count; history++) {
		size_t first = hw_slices_count(&profile->slices);
		for (uint32_t id = history->first_wait;
		     id < history->first_wait + history->wait_count; id++) {
			profile->waits.at[id].node =
				node_of(profile, history, &profile->waits.at[id]);
			share_with_lock(syncs, &profile->waits.at[id]);
			add_slices(profile, history, id);
		}
		split_off_stolen(profile, history, first);
	}
}
