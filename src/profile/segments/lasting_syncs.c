#include "profile/segments/lasting_syncs.h"

#include "base/sort.h"
#include "profile/sync/sync_rows.h"
#include "result/kinds.h"

static void carry(const struct hw_lasting_syncs *syncs, const hw_held_sync *held, uint64_t begin,
		  uint64_t end)
{
	hw_carry_held(syncs->carried, HW_TABLE_SYNCS, held, ((struct hw_span){begin, end}));
}

/** Ends what the row began. */
static void let_go(const struct hw_lasting_syncs *syncs, hw_held_sync *held, uint64_t time)
{
	if (!held)
		return;
	carry(syncs, held, held->row.time, time);
	held->is_set = false;
}

/** The object's latest row with that action, or NULL. */
static hw_held_sync *latest_at(const struct hw_lasting_syncs *syncs, enum hw_sync_action action,
			       uint32_t object)
{
	uint32_t id = hw_map_get(&syncs->numbers, hw_pair(action, object));
	return id == HW_NONE || !syncs->latest.at[id].is_set ? NULL : &syncs->latest.at[id];
}

static void keep_as(struct hw_lasting_syncs *syncs, enum hw_sync_action action,
		    const hw_held_sync *held)
{
	uint32_t id = hw_map_number(&syncs->numbers, hw_pair(action, held->row.object));
	hw_vec_extend(&syncs->latest, (size_t)id + 1, 0);
	syncs->latest.at[id] = *held;
}

static void close_from(const struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
		       size_t depth, uint64_t time)
{
	for (; thread->open.count > depth; thread->open.count--)
		let_go(syncs, hw_vec_last(&thread->open), time);
}

/** Only a wait that spins has others inside it. Any other was left with no end, as by a cancel. */
static void close_unended(const struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
			  const struct hw_sync_row *next)
{
	size_t depth = thread->open.count;
	while (depth && thread->open.at[depth - 1].row.action == HW_SYNC_HOLDS)
		depth--;
	const struct hw_sync_row *last = depth ? &thread->open.at[depth - 1].row : NULL;
	depth -= last && last->action == HW_SYNC_WAIT &&
		 (last->kind == next->kind || !hw_lock_traits(last->kind)->spins);
	close_from(syncs, thread, depth, next->time);
}

static void open_row(const struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
		     const hw_held_sync *held)
{
	enum { DEEPEST = 1024 }; // Beyond this, ends have been lost.
	if (thread->open.count == DEEPEST)
		close_from(syncs, thread, 0, held->row.time);
	hw_vec_push(&thread->open, *held);
}

static void close_pair(const struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
		       const hw_held_sync *end)
{
	const struct hw_sync_row *row = &end->row;
	for (size_t depth = thread->open.count; depth-- > 0;) {
		const struct hw_sync_row *begin = &thread->open.at[depth].row;
		if (row->action == HW_SYNC_WORKED
			    ? begin->action != HW_SYNC_WORK
			    : begin->action != HW_SYNC_WAIT || begin->kind != row->kind ||
				      begin->object != row->object)
			continue;
		if (hw_crosses_edge(syncs->carried, (struct hw_span){begin->time, row->time})) {
			carry(syncs, end, begin->time, row->time);
			const hw_held_sync *waker = latest_at(syncs, HW_SYNC_RELEASE, row->object);
			if (waker && waker->row.time >= begin->time)
				carry(syncs, waker, begin->time, row->time);
		}
		close_from(syncs, thread, depth, row->time);
		return;
	}
}

/** A release tells who held the lock since the last one, or since a thread began to wait. */
static void take_release(struct hw_lasting_syncs *syncs, const hw_held_sync *held)
{
	const hw_held_sync *waiter = latest_at(syncs, HW_SYNC_WAIT, held->row.object);
	const hw_held_sync *last = latest_at(syncs, HW_SYNC_RELEASE, held->row.object);
	if (last || waiter)
		carry(syncs, held, (last ? last : waiter)->row.time, held->row.time);
	keep_as(syncs, HW_SYNC_RELEASE, held);
}

static void take_object_row(struct hw_lasting_syncs *syncs, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	switch (row->action) {
	case HW_SYNC_INIT:
	case HW_SYNC_NAME:
		let_go(syncs, latest_at(syncs, row->action, row->object), row->time);
		keep_as(syncs, row->action, held);
		break;
	case HW_SYNC_DESTROY:
		let_go(syncs, latest_at(syncs, HW_SYNC_INIT, row->object), row->time);
		let_go(syncs, latest_at(syncs, HW_SYNC_NAME, row->object), row->time);
		break;
	case HW_SYNC_WAIT:
		if (!latest_at(syncs, HW_SYNC_WAIT, row->object))
			keep_as(syncs, HW_SYNC_WAIT, held);
		break;
	case HW_SYNC_RELEASE:
	case HW_SYNC_RELEASE_ALL:
		take_release(syncs, held);
		break;
	default:
		break;
	}
}

/** A thread is idle from its last task to its next, so that task lasts until then. */
static void end_task(const struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
		     uint64_t time)
{
	carry(syncs, &thread->task_done, thread->task.row.time, time);
	thread->task_done.is_set = false;
	let_go(syncs, &thread->task, time);
}

/** TBB's groups of tasks. */
static void take_group_row(struct hw_lasting_syncs *syncs, struct hw_syncing_thread *thread,
			   const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	hw_held_sync *group = latest_at(syncs, HW_SYNC_OFFER, row->object);
	if (row->action == HW_SYNC_SHARE_OUT || row->action == HW_SYNC_OFFER) {
		let_go(syncs, group, row->time);
		keep_as(syncs, HW_SYNC_OFFER, held);
	} else if (group && row->action == HW_SYNC_JOIN) {
		carry(syncs, held, group->row.time, row->time);
		let_go(syncs, group, row->time);
	} else if (group) {
		end_task(syncs, thread, row->time);
		thread->task = *held;
	}
}

static void take_row(struct hw_lasting_syncs *syncs, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	struct hw_syncing_thread *thread = &syncs->threads.at[row->thread];
	// A join says where its thread's stack goes on, and a series has no one object.
	if (row->kind == HW_LOCK_JOIN || row->action == HW_SYNC_INIT_BETWEEN ||
	    row->action == HW_SYNC_DESTROY_BETWEEN)
		hw_carry(syncs->carried, HW_TABLE_SYNCS, held->number, row, HW_ALWAYS);
	switch (row->action) {
	case HW_SYNC_WAIT:
		close_unended(syncs, thread, row);
		open_row(syncs, thread, held);
		break;
	case HW_SYNC_HOLDS:
	case HW_SYNC_WORK:
		open_row(syncs, thread, held);
		break;
	case HW_SYNC_WAITED:
	case HW_SYNC_GAVE_UP:
	case HW_SYNC_WORKED:
		close_pair(syncs, thread, held);
		break;
	case HW_SYNC_YIELDS:
		carry(syncs, held, row->time, row->time + HW_MIN(row->ns, HW_LONGEST_NS));
		if (row->stack != HW_NONE) {
			let_go(syncs, &thread->yields, row->time);
			thread->yields = *held;
		}
		break;
	case HW_SYNC_TASK_DONE:
		if (thread->task.is_set && !thread->task_done.is_set)
			thread->task_done = *held;
		break;
	case HW_SYNC_SHARE_OUT:
	case HW_SYNC_OFFER:
	case HW_SYNC_ENTER:
	case HW_SYNC_JOIN:
		take_group_row(syncs, thread, held);
		break;
	default:
		break;
	}
	if (row->object != HW_NONE)
		take_object_row(syncs, held);
	hw_follow_meetings(&syncs->meetings, held);
}

void hw_follow_syncs(struct hw_lasting_syncs *syncs, const struct hw_result *rows, uint64_t first)
{
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	for (uint32_t id = 0; id < rows->syncs.count; id++) {
		const struct hw_sync_row *row = &rows->syncs.at[id];
		hw_vec_extend(&syncs->threads, (size_t)row->thread + 1, 0);
		hw_vec_push(
			&in_order,
			(struct hw_keyed_id){
				hw_sync_order(row, &syncs->threads.at[row->thread].latest), id});
	}
	hw_sort_by_key(&in_order);
	hw_vec_each(item, &in_order)
		take_row(syncs, &(hw_held_sync){rows->syncs.at[item->id], first + item->id, true});
}

void hw_finish_syncs(struct hw_lasting_syncs *syncs, const uint64_t *ends)
{
	hw_vec_each(thread, &syncs->threads) {
		uint64_t end = ends[thread - syncs->threads.at];
		close_from(syncs, thread, 0, end);
		let_go(syncs, &thread->yields, end);
		end_task(syncs, thread, end);
	}
	hw_vec_each(held, &syncs->latest)
		if (held->row.action != HW_SYNC_WAIT && held->row.action != HW_SYNC_RELEASE &&
		    held->row.action != HW_SYNC_RELEASE_ALL)
			let_go(syncs, held, UINT64_MAX);
	hw_finish_meetings(&syncs->meetings, ends);
}

void hw_lasting_syncs_deinit(struct hw_lasting_syncs *syncs)
{
	hw_vec_each(thread, &syncs->threads)
		hw_vec_deinit(&thread->open);
	hw_vec_deinit(&syncs->threads);
	hw_map_deinit(&syncs->numbers);
	hw_vec_deinit(&syncs->latest);
	hw_lasting_meetings_deinit(&syncs->meetings);
}
