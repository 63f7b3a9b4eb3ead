#include "profile/sync/openmp_teams.h"

#include "profile/calls/outlined.h"

uint32_t hw_place_in_team(const struct hw_sync_reader *reader, uint32_t thread, uint32_t node)
{
	const struct hw_team_member *member = hw_member_of(reader, thread);
	if (!member)
		return node;
	const struct hw_node *nodes = reader->syncs->calls->nodes.at;
	uint32_t opening = reader->syncs->teams.at[member->team].node, own = nodes[node].asker;
	uint32_t caller = opening;
	while (caller != HW_NONE && caller > own)
		caller = nodes[caller].parent;
	return own == HW_NONE || caller == own ? opening : node;
}

static void go_to_pool(struct hw_sync_reader *reader, uint32_t thread, uint64_t time)
{
	hw_open_wait(reader, thread, HW_LOCK_TEAM,
		     hw_lock_without_object(&reader->syncs->identities, HW_LOCK_TEAM, 0),
		     hw_calls_child(reader->syncs->calls, HW_NONE, HW_PSEUDO_IDLE_POOL), time);
}

static void wait_for_team(struct hw_sync_reader *reader, uint32_t thread, uint32_t opened_at,
			  uint64_t time)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t site = hw_lock_place(&syncs->places, opened_at).site;
	hw_open_wait(reader, thread, HW_LOCK_TEAM,
		     hw_lock_without_object(&syncs->identities, HW_LOCK_OMP_BARRIER, site),
		     opened_at, time);
}

static void take_enter(struct hw_sync_reader *reader, const struct hw_sync_row *row, uint32_t id)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_waiter *waiter = &reader->waiters[row->thread];
	struct hw_team *team = &syncs->teams.at[id];
	if (waiter->open != HW_NONE && hw_lock_traits(waiter->kind)->is_openmp_meeting) {
		struct hw_lock_wait *wait = hw_close_wait(reader, row->thread, row->time);
		wait->waker_node = team->node;
		if (team->thread != row->thread)
			hw_wake(wait, team->thread, team->node, team->begin);
	}
	hw_vec_push(&waiter->members, (uint32_t)syncs->members.count);
	hw_vec_push(&syncs->members,
		    (struct hw_team_member){row->time, row->thread, id, team->last_member, 0});
	team->last_member = (uint32_t)syncs->members.count - 1;
}

void hw_take_leave(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	const struct hw_team_member *member = hw_member_of(reader, row->thread);
	if (!member)
		return;
	reader->waiters[row->thread].members.count--;
	const struct hw_team *team = &syncs->teams.at[member->team];
	if (team->end) {
		if (team->thread != row->thread)
			go_to_pool(reader, row->thread, row->time);
		return;
	}
	wait_for_team(reader, row->thread, team->node, row->time);
	uint32_t *gathering = hw_map_at(&reader->gatherings, hw_pair(member->team, HW_NONE));
	hw_arrive(reader, row->thread, gathering, member->team);
	syncs->gatherings.at[*gathering].closes_team = true;
}

static void take_join(struct hw_sync_reader *reader, const struct hw_sync_row *row, uint32_t id)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_team *team = &syncs->teams.at[id];
	if (team->end)
		return;
	team->end = HW_MAX(row->time, 1);
	uint32_t gathering = hw_map_get(&reader->gatherings, hw_pair(id, HW_NONE));
	for (uint32_t member = team->last_member; member != HW_NONE;
	     member = syncs->members.at[member].earlier_member) {
		uint32_t thread = syncs->members.at[member].thread;
		struct hw_waiter *waiter = &reader->waiters[thread];
		if (waiter->members.count && *hw_vec_last(&waiter->members) == member)
			waiter->members.count--; // A team of one may have no barrier.
		if (waiter->open == HW_NONE || gathering == HW_NONE ||
		    syncs->details.at[waiter->open].gathering != gathering)
			continue;
		hw_close_wait(reader, thread, row->time);
		if (thread != team->thread)
			go_to_pool(reader, thread, row->time);
	}
}

void hw_take_team_row(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t *team = &reader->team_of_object[row->object];
	if (row->action == HW_SYNC_FORK) {
		*team = (uint32_t)syncs->teams.count;
		uint32_t node = hw_opening_node(
			syncs->calls, syncs->result,
			hw_place_in_team(reader, row->thread, hw_sync_node(reader, row)),
			row->function);
		hw_vec_push(&syncs->teams, (struct hw_team){.begin = row->time,
							    .thread = row->thread,
							    .node = node,
							    .body = row->function,
							    .last_member = HW_NONE});
		// The opener waits for its threads to gather, before it begins its own share.
		wait_for_team(reader, row->thread, node, row->time);
		syncs->locks->waits.at[reader->waiters[row->thread].open].is_continued = true;
	} else if (*team != HW_NONE && row->action == HW_SYNC_ENTER) {
		take_enter(reader, row, *team);
	} else if (*team != HW_NONE) {
		take_join(reader, row, *team);
	}
}

void hw_take_work(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_waiter *waiter = &reader->waiters[row->thread];
	bool suspends = waiter->open != HW_NONE && hw_lock_traits(waiter->kind)->is_openmp_meeting;
	hw_vec_push(&waiter->suspended, suspends ? waiter->open : HW_NONE);
	if (suspends)
		hw_close_wait(reader, row->thread, row->time);
}

void hw_take_worked(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_waiter *waiter = &reader->waiters[row->thread];
	const struct hw_team_member *member = hw_member_of(reader, row->thread);
	uint32_t before =
		waiter->suspended.count ? waiter->suspended.at[--waiter->suspended.count] : HW_NONE;
	uint32_t gathering = before == HW_NONE ? HW_NONE : syncs->details.at[before].gathering;
	uint32_t team = gathering != HW_NONE ? syncs->gatherings.at[gathering].team
			: member	     ? member->team
					     : HW_NONE;
	if (team != HW_NONE) {
		syncs->teams.at[team].last_to_work = row->thread;
		syncs->teams.at[team].worked_at = row->time;
	}
	if (before == HW_NONE)
		return;
	struct hw_lock_wait wait = syncs->locks->waits.at[before];
	bool is_closing = gathering != HW_NONE && syncs->gatherings.at[gathering].closes_team;
	hw_open_wait(reader, row->thread,
		     is_closing ? HW_LOCK_TEAM : syncs->locks->all.at[wait.lock].kind, wait.lock,
		     wait.node, row->time);
	syncs->locks->waits.at[waiter->open].is_continued = true;
	if (gathering != HW_NONE)
		hw_arrive(reader, row->thread, &gathering, team);
}
