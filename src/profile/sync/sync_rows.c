#include "profile/sync/sync_rows.h"

#include "profile/sync/openmp_teams.h"

static uint32_t thread_joined(const struct hw_history *history, uint64_t time)
{
	enum { STAMPS_APART_NS = 500 }; // A join and its sync row are timed separately.
	size_t rank = hw_vec_rank(&history->joins, begin, time + STAMPS_APART_NS);
	while (rank > 1 && history->joins.at[rank - 1].begin > time &&
	       history->joins.at[rank - 2].end > time + STAMPS_APART_NS / 10)
		rank--;
	return rank ? history->joins.at[rank - 1].thread : HW_NONE;
}

static bool is_inside_a_runtimes_wait(const struct hw_waiter *waiter)
{
	if (waiter->open == HW_NONE || !hw_lock_traits(waiter->kind)->spins)
		return false;
	return waiter->kind == HW_LOCK_USER ? waiter->user_ends_left
					    : waiter->kind != HW_LOCK_SPINLOCK;
}

static void take_wait(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_waiter *waiter = &reader->waiters[row->thread];
	bool has_object = !hw_lock_traits(row->kind)->has_no_object;
	if (is_inside_a_runtimes_wait(waiter) || (has_object && row->object == HW_NONE))
		return;
	uint32_t node = hw_sync_node(reader, row), lock, owner = row->owner;
	if (has_object) {
		lock = hw_lock_awaited(&syncs->identities, row);
	} else if (row->kind == HW_LOCK_JOIN) {
		owner = thread_joined(&syncs->histories->of[row->thread], row->time);
		lock = hw_lock_without_object(
			&syncs->identities, HW_LOCK_JOIN,
			owner == HW_NONE ? HW_NONE : syncs->threads->all.at[owner].pool);
	} else {
		node = hw_place_in_team(reader, row->thread, node);
		lock = hw_lock_without_object(&syncs->identities, row->kind,
					      hw_lock_place(&syncs->places, node).site);
	}
	hw_open_wait(reader, row->thread, row->kind, lock, node, row->time);
	waiter->object = row->object;
	uint32_t mutex = row->other == HW_NONE
				 ? HW_NONE
				 : hw_lock_in(&syncs->identities, row->other, HW_LOCK_MUTEX);
	syncs->details.at[waiter->open] = (struct hw_wait_detail){mutex, owner, HW_NONE};
	struct hw_team_member *member = hw_member_of(reader, row->thread);
	if (row->kind == HW_LOCK_BARRIER)
		hw_arrive(reader, row->thread,
			  hw_map_at(&reader->gatherings, hw_pair(HW_NONE, lock)), HW_NONE);
	else if (row->kind == HW_LOCK_OMP_BARRIER && member)
		hw_arrive(reader, row->thread,
			  hw_map_at(&reader->gatherings, hw_pair(member->team, member->barriers++)),
			  member->team);
}

static void take_end(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_waiter *waiter = &reader->waiters[row->thread];
	waiter->user_ends_left -= row->kind == HW_LOCK_USER;
	if (waiter->open == HW_NONE || waiter->kind != row->kind || waiter->object != row->object)
		return;
	uint32_t gathering = syncs->details.at[waiter->open].gathering;
	struct hw_lock_wait *wait = hw_close_wait(reader, row->thread, row->time);
	wait->gave_up = row->action == HW_SYNC_GAVE_UP;
	// Of two readers that leave at once, each may have seen the other.
	syncs->identities.states.at[wait->lock].is_still_read &= wait->gave_up;
	// No one leaves a barrier before all have come, so whoever comes now is early for the next.
	if (row->kind == HW_LOCK_BARRIER &&
	    hw_map_get(&reader->gatherings, hw_pair(HW_NONE, wait->lock)) == gathering)
		*hw_map_at(&reader->gatherings, hw_pair(HW_NONE, wait->lock)) = HW_NONE;
	struct hw_team_member *member = hw_member_of(reader, row->thread);
	// The thread that is to run a `single` block turns back, and arrives again after it.
	if (row->kind == HW_LOCK_OMP_BARRIER && wait->gave_up && member && gathering != HW_NONE) {
		member->barriers--;
		syncs->details.at[wait - syncs->locks->waits.at].gathering = HW_NONE;
	}
	const struct hw_team *team = member ? &syncs->teams.at[member->team] : NULL;
	if (row->kind == HW_LOCK_OMP_TASKS && team && team->worked_at > wait->begin &&
	    team->last_to_work != row->thread)
		hw_wake(wait, team->last_to_work, wait->waker_node, team->worked_at);
}

static void take_sum(struct hw_sync_reader *reader, uint32_t id)
{
	const struct hw_sync_row *row = &reader->syncs->result->syncs.at[id];
	struct hw_locks *locks = reader->syncs->locks;
	if (is_inside_a_runtimes_wait(&reader->waiters[row->thread]))
		return;
	uint32_t lock = row->action == HW_SYNC_HELD
				? hw_lock_in(&reader->syncs->identities, row->object, row->kind)
				: hw_lock_awaited(&reader->syncs->identities, row);
	uint32_t wait = hw_add_lock_wait(reader->syncs, row->thread, lock,
					 hw_sync_node(reader, row), row->time);
	locks->waits.at[wait].sum = id;
	if (row->action == HW_SYNC_HELD) {
		hw_vec_push(&locks->holds, locks->waits.at[wait]);
		locks->waits.count = --reader->syncs->details.count;
	}
}

/** A reader that leaves before the others has held no one up. */
static void drop_idle_release(struct hw_syncs *syncs, uint32_t lock)
{
	syncs->locks->all.at[lock].releases.count -=
		syncs->identities.states.at[lock].is_still_read;
}

static void take_release(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	uint32_t lock = hw_lock_in(&reader->syncs->identities, row->object, row->kind);
	struct hw_release release = {row->time, row->thread, hw_sync_node(reader, row),
				     row->action == HW_SYNC_RELEASE_ALL};
	struct hw_lock *own = &reader->syncs->locks->all.at[lock];
	drop_idle_release(reader->syncs, lock);
	reader->syncs->identities.states.at[lock].is_still_read =
		row->kind == HW_LOCK_RWLOCK && row->count;
	if (own->releases.count) // Look-ups need them in order, which the rows' times may not be.
		release.time = HW_MAX(release.time, hw_vec_last(&own->releases)->time);
	hw_vec_push(&own->releases, release);
	reader->syncs->identities.states.at[lock].taken_releases += row->was_taken;
}

static void take_row(struct hw_sync_reader *reader, uint32_t id)
{
	const struct hw_sync_row *row = &reader->syncs->result->syncs.at[id];
	bool has_object = row->object != HW_NONE;
	if (row->kind >= HW_LOCK_KIND_COUNT || row->time > reader->syncs->input->elapsed_ns)
		return;
	switch (row->action) {
	case HW_SYNC_INIT:
	case HW_SYNC_DESTROY:
	case HW_SYNC_INIT_BETWEEN:
	case HW_SYNC_DESTROY_BETWEEN:
	case HW_SYNC_NAME:
		if (has_object)
			hw_lock_identities_take(&reader->syncs->identities, id);
		break;
	case HW_SYNC_WAIT:
		take_wait(reader, row);
		break;
	case HW_SYNC_WAITED:
	case HW_SYNC_GAVE_UP:
		take_end(reader, row);
		break;
	case HW_SYNC_BRIEF_WAITS:
	case HW_SYNC_HELD:
		if (has_object)
			take_sum(reader, id);
		break;
	case HW_SYNC_RELEASE:
	case HW_SYNC_RELEASE_ALL:
		if (has_object)
			take_release(reader, row);
		break;
	case HW_SYNC_HOLDS:
		if (has_object) {
			struct hw_hold hold = {
				hw_lock_in(&reader->syncs->identities, row->object, HW_LOCK_FUTEX),
				hw_sync_node(reader, row)};
			hw_vec_push(&reader->waiters[row->thread].holds, hold);
		}
		break;
	case HW_SYNC_FORK:
	case HW_SYNC_ENTER:
	case HW_SYNC_JOIN:
		if (has_object)
			hw_take_team_row(reader, row);
		break;
	case HW_SYNC_LEAVE:
		hw_take_leave(reader, row);
		break;
	case HW_SYNC_WORK:
		hw_take_work(reader, row);
		break;
	case HW_SYNC_WORKED:
		hw_take_worked(reader, row);
		break;
	default:
		break;
	}
}

uint64_t hw_sync_order(const struct hw_sync_row *row, uint64_t *latest)
{
	bool is_late = row->action == HW_SYNC_BRIEF_WAITS || row->action == HW_SYNC_HELD ||
		       row->action == HW_SYNC_RELEASE;
	// Two rounds of the recorder may convert a thread's times a little out of order.
	return is_late ? row->time : (*latest = HW_MAX(*latest, row->time));
}

/** Lists the sync rows, and the catches of futexes, whose ids are counted on from the rows'. */
static void put_in_order(struct hw_sync_reader *reader, hw_keyed_ids *ret)
{
	const struct hw_result *result = reader->syncs->result;
	HW_AUTO_FREE uint64_t *latest = hw_new_array(uint64_t, result->threads.count);
	for (uint32_t id = 0; id < result->syncs.count; id++) {
		const struct hw_sync_row *row = &result->syncs.at[id];
		bool is_end = row->action == HW_SYNC_WAITED || row->action == HW_SYNC_GAVE_UP;
		hw_vec_push(ret,
			    (struct hw_keyed_id){hw_sync_order(row, &latest[row->thread]), id});
		reader->waiters[row->thread].user_ends_left += is_end && row->kind == HW_LOCK_USER;
	}
	for (uint32_t id = 0; id < result->catches.count; id++)
		if (result->catches.at[id].object != HW_NONE)
			hw_vec_push(ret, (struct hw_keyed_id){result->catches.at[id].time,
							      (uint32_t)result->syncs.count + id});
	hw_sort_by_key(ret);
}

static void finish_thread(struct hw_sync_reader *reader, uint32_t thread)
{
	struct hw_waiter *waiter = &reader->waiters[thread];
	struct hw_locks *locks = reader->syncs->locks;
	uint32_t last = waiter->open;
	hw_close_unended(reader, thread, UINT64_MAX);
	for (size_t i = 0;
	     last != HW_NONE && locks->waits.at[last].never_ended && i < waiter->holds.count; i++) {
		locks->all.at[waiter->holds.at[i].lock].last_holder = thread;
		locks->all.at[waiter->holds.at[i].lock].last_holder_node = waiter->holds.at[i].node;
	}
	hw_vec_deinit(&waiter->suspended);
	hw_vec_deinit(&waiter->members);
	hw_vec_deinit(&waiter->holds);
}

void hw_read_syncs(struct hw_syncs *syncs)
{
	const struct hw_result *result = syncs->result;
	HW_AUTO_FREE struct hw_waiter *waiters =
		hw_new_array(struct hw_waiter, syncs->threads->all.count);
	HW_AUTO_FREE uint32_t *team_of_object = hw_new_ids(result->objects.count);
	struct hw_sync_reader reader = {syncs, waiters, team_of_object, {0}};
	for (size_t thread = 0; thread < syncs->threads->all.count; thread++)
		waiters[thread].open = HW_NONE;
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	put_in_order(&reader, &in_order);
	hw_vec_each(item, &in_order) {
		size_t caught = item->id - result->syncs.count;
		if (item->id < result->syncs.count)
			take_row(&reader, item->id);
		else
			syncs->lock_of_catch[caught] =
				hw_lock_in(&syncs->identities, result->catches.at[caught].object,
					   HW_LOCK_FUTEX);
	}
	for (uint32_t thread = 0; thread < syncs->threads->all.count; thread++)
		finish_thread(&reader, thread);
	for (uint32_t lock = 0; lock < syncs->locks->all.count; lock++)
		drop_idle_release(syncs, lock);
	hw_map_deinit(&reader.gatherings);
}
