#include "profile/sync/wait_stacks.h"

#include "base/clock.h"
#include "profile/waits/askers.h"
#include "profile/waits/borrowed_stacks.h"
#include "profile/waits/enders.h"
#include "profile/waits/faults.h"

/** Only a path that was caught this often is taken to be that of waits that were not caught. */
enum { FEWEST_CATCHES_OF_PATH = 3 };
/** The recorder looks about every 5 ms, so it misses a wait this long only if it was held up. */
#define SURELY_CAUGHT_NS (250 * HW_MS)
/** A run is widened by about this much at most, which makes a timeout look early. */
#define WAKE_SLACK_NS (50 * HW_US)

/** Moves forwards through one thread's catches, of which the runtime's and the looks are mixed. */
struct catch_cursor {
	const struct hw_catch_row *rows;
	const hw_ids *ids;
	size_t next_look, next_call;
};

/** The last look at the wait, which was no later than `until`; or HW_NONE. */
static uint32_t look_at(struct catch_cursor *cursor, const struct hw_wait *wait, uint64_t until)
{
	uint32_t look = HW_NONE;
	for (; cursor->next_look < cursor->ids->count; cursor->next_look++) {
		uint32_t id = cursor->ids->at[cursor->next_look];
		if (cursor->rows[id].time >= until)
			break;
		const struct hw_catch_row *row = &cursor->rows[id];
		look = row->time >= wait->begin && !row->ns && !row->faults ? id : look;
	}
	return look;
}

/** The call that the wait was in, or HW_NONE. A run may have been widened over the wait's end. */
static uint32_t call_around(struct catch_cursor *cursor, const struct hw_wait *wait)
{
	uint64_t middle = wait->begin + (wait->end - wait->begin) / 2;
	for (; cursor->next_call < cursor->ids->count; cursor->next_call++) {
		uint32_t id = cursor->ids->at[cursor->next_call];
		const struct hw_catch_row *row = &cursor->rows[id];
		if (row->ns && row->ns <= HW_LONGEST_NS && row->time + row->ns > middle)
			return row->time <= middle ? id : HW_NONE;
	}
	return HW_NONE;
}

static uint32_t node_of_catch(const struct hw_syncs *syncs, uint32_t caught)
{
	return syncs->calls->node_of_stack[syncs->result->catches.at[caught].stack];
}

/**
 * A look sees further in than the runtime, to libc's own frames, and further out in a deep stack.
 * `deepened` maps a call's node to such a look's, which then serves for all the waits of that call.
 */
static void choose_catch(const struct hw_syncs *syncs, struct hw_map *deepened,
			 struct hw_wait *wait, uint32_t look, uint32_t call)
{
	wait->caught = call != HW_NONE && wait->lock_wait == HW_NONE ? call : look;
	if (wait->caught == HW_NONE)
		return;
	wait->node = node_of_catch(syncs, wait->caught);
	if (look == HW_NONE || look == wait->caught)
		return;
	const struct hw_node *own = &syncs->calls->nodes.at[wait->node],
			     *seen = &syncs->calls->nodes.at[node_of_catch(syncs, look)];
	if (own->is_cut && !seen->is_cut && seen->python >= own->python)
		wait->node = node_of_catch(syncs, look);
	else if (own->asker == seen->asker && own->asker != HW_NONE && own->via == seen->via)
		*hw_map_at(deepened, wait->node) = node_of_catch(syncs, look);
}

static bool has_timed_out(const struct hw_syncs *syncs, const struct hw_wait *wait, uint64_t until)
{
	const struct hw_catch_row *row =
		wait->caught == HW_NONE ? NULL : &syncs->result->catches.at[wait->caught];
	return row && (row->outcome == HW_OUTCOME_TIMEOUT ||
		       (row->deadline && until >= row->deadline &&
			wait->resumed + WAKE_SLACK_NS >= row->deadline));
}

static void list_waits(const struct hw_syncs *syncs, struct hw_map *deepened, uint32_t thread)
{
	const struct hw_history *history = &syncs->histories->of[thread];
	struct hw_activity *activity = &syncs->model->activities[thread];
	activity->first_wait = (uint32_t)syncs->model->waits.count;
	struct catch_cursor cursor = {syncs->result->catches.at, &history->catches, 0, 0};
	size_t next_join = 0;
	hw_vec_each(interval, &activity->intervals) {
		if (interval->state != HW_BLOCKED && !interval->polls)
			continue;
		struct hw_wait wait = {.begin = interval->begin,
				       .end = interval->end,
				       .resumed = interval->end,
				       .thread = thread,
				       .node = HW_NONE,
				       .caught = HW_NONE,
				       .joined = HW_NONE,
				       .lock_wait = interval->lock_wait,
				       .waker = HW_NONE,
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
		// The run that follows may have been widened over the moment of the look.
		uint64_t until = next > last			   ? UINT64_MAX
				 : interval[1].state == HW_BLOCKED ? wait.end
								   : next->end;
		choose_catch(syncs, deepened, &wait, look_at(&cursor, &wait, until),
			     call_around(&cursor, &wait));
		wait.timed_out = has_timed_out(syncs, &wait, until);
		wait.is_continued = wait.caught != HW_NONE && syncs->model->waits.count &&
				    hw_vec_last(&syncs->model->waits)->caught == wait.caught;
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

/** Gives each wait its file. One that was seldom caught may be just one of many that were read. */
static void keep_repeated_objects(const struct hw_syncs *syncs)
{
	const struct hw_result *result = syncs->result;
	HW_AUTO_FREE uint32_t *catches = hw_new_array(uint32_t, result->strings.items.count);
	hw_vec_each(caught, &result->catches)
		if (caught->path != HW_NONE && !caught->ns)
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
	const struct hw_fact_row *known = hw_result_fact(syncs->result, HW_FACT_HINDRANCES);
	if (hw_touches_core(&syncs->input->segment, wait->begin, wait->end))
		hw_warn(syncs->warnings, "Some long waits were not seen, and are [unrecorded]%s.",
			!known				       ? ""
			: known->number & HW_WAS_REFUSED_LOOKS ? ": hotwait was not allowed to look"
			: known->number & HW_WAS_STOPPED
				? ": hotwait was stopped too, as by Ctrl-Z"
				: ": hotwait got too little CPU time to look");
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
	// A look may have come too late for Python's frames.
	const struct hw_node *nodes = syncs->calls->nodes.at;
	if (known && wait->node != HW_NONE && nodes[known->node].python > nodes[wait->node].python)
		return known->node;
	return wait->node == HW_NONE ? unknown_place(syncs, wait) : wait->node;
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
	hw_cleanup(hw_map_deinit) struct hw_map deepened = {0};
	for (uint32_t id = 0; id < syncs->histories->count; id++) {
		list_waits(syncs, &deepened, id);
		size_t count = model->activities[id].wait_count;
		if (!count)
			continue;
		struct hw_wait *own = &model->waits.at[model->activities[id].first_wait];
		hw_find_faults(syncs->calls, &syncs->histories->of[id], own, count);
		hw_borrow_stacks(syncs->result, own, count, syncs->histories->wait_resolution_ns);
	}
	hw_borrow_lock(syncs->calls, &model->waits);
	keep_repeated_objects(syncs);
	hw_vec_each(wait, &model->waits) {
		uint32_t deeper =
			wait->node == HW_NONE ? HW_NONE : hw_map_get(&deepened, wait->node);
		wait->node = deeper == HW_NONE ? node_of(syncs, wait) : deeper;
		share_with_lock(syncs, wait);
	}
	hw_find_enders(syncs->result, syncs->locks, &model->waits, &syncs->signalled);
	hw_find_askers(syncs->calls, &model->waits);
}
