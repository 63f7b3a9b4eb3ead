#include "profile/segments/lasting_meetings.h"

#include <assert.h>

static struct hw_meeting *meeting_at(const struct hw_lasting_meetings *meetings, uint32_t id)
{
	assert(id && meetings->all.at);
	return &meetings->all.at[id - 1];
}

/** Makes `*slot` refer to another meeting, or to none. One that nothing refers to is complete. */
// NOLINTNEXTLINE(misc-no-recursion): only a team refers to another meeting.
static void refer(struct hw_lasting_meetings *meetings, uint32_t *slot, uint32_t id)
{
	uint32_t old = *slot;
	*slot = id;
	if (id)
		meeting_at(meetings, id)->references++;
	struct hw_meeting *left = old ? meeting_at(meetings, old) : NULL;
	if (!left || --left->references)
		return;
	if (left->is_real && hw_crosses_edge(meetings->carried, left->span))
		hw_vec_each(held, &left->rows)
			hw_carry(meetings->carried, HW_TABLE_SYNCS, held->number, &held->row,
				 left->span);
	refer(meetings, &left->barrier, 0);
	hw_vec_push(&meetings->unused, old);
}

/** Libraries build barriers of these, and much else. */
static bool may_be_barrier(const struct hw_sync_row *row)
{
	return row->kind == HW_LOCK_FUTEX || row->kind == HW_LOCK_CONDITION;
}

static uint32_t new_meeting(struct hw_lasting_meetings *meetings, const struct hw_sync_row *row)
{
	if (!meetings->unused.count) {
		hw_vec_push(&meetings->all, (struct hw_meeting){0});
		hw_vec_push(&meetings->unused, (uint32_t)meetings->all.count);
	}
	uint32_t id = meetings->unused.at[--meetings->unused.count];
	struct hw_meeting *meeting = meeting_at(meetings, id);
	*meeting = (struct hw_meeting){
		meeting->rows, {row->time, row->time}, .is_real = !may_be_barrier(row)};
	meeting->rows.count = 0;
	return id;
}

static void reach(const struct hw_lasting_meetings *meetings, uint32_t id, uint64_t time)
{
	if (id)
		meeting_at(meetings, id)->span.end =
			HW_MAX(meeting_at(meetings, id)->span.end, time);
}

static void add_row(const struct hw_lasting_meetings *meetings, uint32_t id,
		    const hw_held_sync *held)
{
	hw_vec_push(&meeting_at(meetings, id)->rows, *held);
	reach(meetings, id, held->row.time);
}

/** Stretches this meeting and the thread's last over the time between them. */
static void attend(struct hw_lasting_meetings *meetings, enum hw_meeting_kind kind, uint32_t id,
		   const struct hw_sync_row *row)
{
	struct hw_attendee *thread = &meetings->threads.at[row->thread];
	uint32_t last = thread->latest[kind];
	if (last != id) {
		// A thread's first phase begins at its birth.
		uint64_t since = last ? meeting_at(meetings, last)->rows.at->row.time
				 : kind == HW_BARRIER_MEETING ? 0
							      : row->time;
		struct hw_span *span = &meeting_at(meetings, id)->span;
		span->begin = HW_MIN(span->begin, since);
		refer(meetings, &thread->earlier[kind], last);
		refer(meetings, &thread->latest[kind], id);
	}
	reach(meetings, thread->earlier[kind], row->time);
}

static uint32_t team_of(const struct hw_attendee *thread)
{
	return thread->teams.count ? *hw_vec_last(&thread->teams) : 0;
}

static void leave_team(struct hw_lasting_meetings *meetings, struct hw_attendee *thread)
{
	refer(meetings, hw_vec_last(&thread->teams), 0);
	thread->teams.count--;
}

static void take_team_row(struct hw_lasting_meetings *meetings, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	struct hw_attendee *thread = &meetings->threads.at[row->thread];
	uint32_t *open = &meetings->at_object.at[row->object];
	if (row->action == HW_SYNC_FORK)
		refer(meetings, open, new_meeting(meetings, row));
	uint32_t team = *open;
	if (!team || meeting_at(meetings, team)->is_over ||
	    (row->action != HW_SYNC_FORK &&
	     meeting_at(meetings, team)->rows.at->row.action != HW_SYNC_FORK))
		return;
	add_row(meetings, team, held);
	meeting_at(meetings, team)->is_real = true;
	meeting_at(meetings, team)->is_over = row->action == HW_SYNC_JOIN;
	while (team_of(thread) && meeting_at(meetings, team_of(thread))->is_over)
		leave_team(meetings, thread); // A team of one may have no closing barrier.
	if (row->action != HW_SYNC_ENTER)
		return;
	attend(meetings, HW_TEAM_MEETING, team, row);
	hw_vec_push(&thread->teams, 0);
	refer(meetings, hw_vec_last(&thread->teams), team);
}

/** Where the meeting is kept that the row's thread would come to, or NULL. Adding one may move it.
 */
static uint32_t *barrier_of(const struct hw_lasting_meetings *meetings,
			    const struct hw_sync_row *row)
{
	uint32_t team = team_of(&meetings->threads.at[row->thread]);
	if (row->kind == HW_LOCK_OMP_BARRIER)
		return team ? &meeting_at(meetings, team)->barrier : NULL;
	return (row->kind == HW_LOCK_BARRIER || may_be_barrier(row)) && row->object != HW_NONE
		       ? &meetings->at_object.at[row->object]
		       : NULL;
}

static void arrive(struct hw_lasting_meetings *meetings, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	if (!barrier_of(meetings, row))
		return;
	if (!*barrier_of(meetings, row)) {
		uint32_t added = new_meeting(meetings, row);
		refer(meetings, barrier_of(meetings, row), added);
	}
	uint32_t id = *barrier_of(meetings, row);
	add_row(meetings, id, held);
	if (row->action == HW_SYNC_WAIT) {
		refer(meetings, &meetings->threads.at[row->thread].waits_at, id);
		return;
	}
	meeting_at(meetings, id)->is_real = true;
	attend(meetings, HW_BARRIER_MEETING, id, row);
	refer(meetings, barrier_of(meetings, row), 0);
}

static void depart(struct hw_lasting_meetings *meetings, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	uint32_t *waits_at = &meetings->threads.at[row->thread].waits_at, id = *waits_at;
	uint32_t *open = barrier_of(meetings, row);
	if (!id || !open || meeting_at(meetings, id)->rows.at->row.kind != row->kind)
		return;
	add_row(meetings, id, held);
	if (meeting_at(meetings, id)->is_real)
		attend(meetings, HW_BARRIER_MEETING, id, row);
	// No one passes a barrier before all have come, so whoever comes now is at the next
	// meeting.
	if (*open == id && (row->action == HW_SYNC_WAITED || may_be_barrier(row)))
		refer(meetings, open, 0);
	refer(meetings, waits_at, 0);
}

void hw_follow_meetings(struct hw_lasting_meetings *meetings, const hw_held_sync *held)
{
	const struct hw_sync_row *row = &held->row;
	hw_vec_extend(&meetings->threads, (size_t)row->thread + 1, 0);
	if (row->object != HW_NONE)
		hw_vec_extend(&meetings->at_object, (size_t)row->object + 1, 0);
	struct hw_attendee *thread = &meetings->threads.at[row->thread];
	switch (row->action) {
	case HW_SYNC_FORK:
	case HW_SYNC_ENTER:
	case HW_SYNC_JOIN:
		if (row->object != HW_NONE)
			take_team_row(meetings, held);
		break;
	case HW_SYNC_LEAVE:
		if (team_of(thread)) {
			add_row(meetings, team_of(thread), held);
			leave_team(meetings, thread);
		}
		break;
	case HW_SYNC_WAIT:
		// OpenMP's barriers may sleep on futexes, which are then no meetings of their own.
		if (!may_be_barrier(row) || !thread->waits_at)
			arrive(meetings, held);
		break;
	case HW_SYNC_RELEASE_ALL:
		if (may_be_barrier(row) && !thread->waits_at)
			arrive(meetings, held);
		break;
	case HW_SYNC_WAITED:
	case HW_SYNC_GAVE_UP:
		depart(meetings, held);
		break;
	default:
		break;
	}
}

void hw_finish_meetings(struct hw_lasting_meetings *meetings, const uint64_t *ends)
{
	hw_vec_each(thread, &meetings->threads) {
		uint64_t end = ends[thread - meetings->threads.at];
		reach(meetings, thread->latest[HW_TEAM_MEETING], end);
		reach(meetings, thread->waits_at, end);
		hw_vec_each(team, &thread->teams)
			reach(meetings, *team, end);
	}
	hw_vec_each(meeting, &meetings->all)
		if (meeting->references && meeting->is_real)
			hw_vec_each(held, &meeting->rows)
				hw_carry_held(meetings->carried, HW_TABLE_SYNCS, held,
					      meeting->span);
}

void hw_lasting_meetings_deinit(struct hw_lasting_meetings *meetings)
{
	hw_vec_each(meeting, &meetings->all)
		hw_vec_deinit(&meeting->rows);
	hw_vec_each(thread, &meetings->threads)
		hw_vec_deinit(&thread->teams);
	hw_vec_deinit(&meetings->all);
	hw_vec_deinit(&meetings->unused);
	hw_vec_deinit(&meetings->at_object);
	hw_vec_deinit(&meetings->threads);
}
