/** @file Follows each thread through its sync rows. A wait inside a runtime's own wait is none. */
#include "profile/syncs.h"

struct hold {
	uint32_t lock, node;
};

struct follower {
	uint32_t open;		   ///< Its lock wait, or HW_NONE.
	uint32_t object;	   ///< Of that wait, as its rows have it.
	uint8_t kind;		   ///< Likewise.
	uint32_t user_ends_left;   ///< Rows to come that end a wait on one of ITT's locks.
	hw_ids suspended;	   ///< For each task that it runs, the wait before it, or HW_NONE.
	hw_ids members;		   ///< The teams that it is in, innermost last.
	HW_VEC(struct hold) holds; ///< As its last wait began.
};

struct reader {
	struct hw_syncs *syncs;
	struct hw_profile *profile;
	struct follower *followers;
	uint32_t *team_of_object;
	struct hw_map rounds; ///< By team and number, or by lock.
};

static bool is_openmp_meeting(unsigned kind)
{
	return kind >= HW_LOCK_OMP_BARRIER;
}

/** These poll, and may then sleep on a lock of their own. */
static bool spins(unsigned kind)
{
	return kind == HW_LOCK_SPINLOCK || kind >= HW_LOCK_USER;
}

uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin)
{
	struct hw_locks *locks = &syncs->profile->locks;
	if (locks->all.at[lock].kind == HW_LOCK_FUTEX)
		locks->all.at[lock].kind = (uint8_t)hw_futex_kind(syncs->profile, node);
	hw_vec_push(&locks->waits, (struct hw_lock_wait){.begin = begin,
							 .end = begin,
							 .woken_at = begin,
							 .thread = thread,
							 .node = node,
							 .lock = lock,
							 .waker = HW_NONE,
							 .waker_node = HW_NONE,
							 .sum = HW_NONE});
	hw_vec_push(&syncs->details, (struct hw_wait_detail){HW_NONE, HW_NONE, HW_NONE});
	return (uint32_t)locks->waits.count - 1;
}

static uint32_t node_of(struct reader *reader, const struct hw_sync_row *row)
{
	return row->stack == HW_NONE
		       ? hw_pseudo_node(reader->profile, row->thread, HW_PSEUDO_UNRECORDED)
		       : reader->profile->calls.node_of_stack[row->stack];
}

static struct hw_lock_wait *close_wait(struct reader *reader, uint32_t thread, uint64_t time)
{
	struct follower *follower = &reader->followers[thread];
	struct hw_lock_wait *wait = &reader->profile->locks.waits.at[follower->open];
	wait->woken_at = wait->end =
		HW_MAX(wait->begin, HW_MIN(time, reader->profile->threads.at[thread].end));
	reader->syncs->locks.lives.at[wait->lock].open_waits--;
	follower->open = HW_NONE;
	return wait;
}

/** A wait that was cancelled or jumped out of sends no end. The thread's next sample shows it. */
static void close_unended(struct reader *reader, uint32_t thread, uint64_t time)
{
	const struct follower *follower = &reader->followers[thread];
	if (follower->open == HW_NONE)
		return;
	bool polls = spins(follower->kind) && follower->kind != HW_LOCK_USER;
	struct hw_lock_wait *wait = close_wait(reader, thread, time);
	const struct hw_life *life = &reader->syncs->lives[thread];
	const struct hw_sample_row *samples = reader->profile->result.samples.at;
	wait->gave_up = true;
	wait->never_ended = time == UINT64_MAX;
	wait->spins = polls;
	const struct hw_interval *blocked = hw_interval_at(life, wait->begin);
	while (blocked < hw_vec_last(&life->intervals) && blocked->state != HW_BLOCKED)
		blocked++;
	uint64_t after = blocked->state == HW_BLOCKED && blocked->begin < wait->end ? blocked->begin
										    : wait->begin;
	for (size_t i = life->samples.count;
	     !polls && i-- > 0 && samples[life->samples.at[i]].time > after;) {
		const struct hw_sample_row *sample = &samples[life->samples.at[i]];
		if (sample->in_kernel || sample->time >= wait->end)
			continue;
		wait->woken_at = wait->end =
			HW_MAX(wait->begin, hw_interval_at(life, sample->time)->begin);
		wait->never_ended = false;
	}
}

static void open_wait(struct reader *reader, uint32_t thread, enum hw_lock_kind kind, uint32_t lock,
		      uint32_t node, uint64_t time)
{
	close_unended(reader, thread, time);
	struct follower *follower = &reader->followers[thread];
	follower->open = hw_add_lock_wait(reader->syncs, thread, lock, node, time);
	follower->kind = (uint8_t)kind;
	follower->object = HW_NONE;
	follower->holds.count = 0;
	reader->profile->locks.waits.at[follower->open].spins = spins(kind);
	reader->syncs->locks.lives.at[lock].open_waits++;
}

/** The thread's open wait is at the round that `*slot` has, or else at a new one. */
static void arrive(struct reader *reader, uint32_t thread, uint32_t *slot, uint32_t team)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t id = reader->followers[thread].open;
	const struct hw_lock_wait *wait = &reader->profile->locks.waits.at[id];
	if (*slot == HW_NONE) {
		*slot = (uint32_t)syncs->rounds.count;
		hw_vec_push(&syncs->rounds, (struct hw_round){.lock = wait->lock, .team = team});
	}
	struct hw_round *round = &syncs->rounds.at[syncs->details.at[id].round = *slot];
	round->released = wait->begin;
	round->last_thread = thread;
	round->last_node = wait->node;
}

static struct hw_team_member *member_of(const struct reader *reader, uint32_t thread)
{
	const hw_ids *members = &reader->followers[thread].members;
	return members->count ? &reader->syncs->members.at[*hw_vec_last(members)] : NULL;
}

static uint32_t thread_joined(const struct hw_life *life, uint64_t time)
{
	enum { STAMPS_APART_NS = 500 }; // The two events are converted to this clock apart.
	size_t rank = hw_vec_rank(&life->joins, begin, time + STAMPS_APART_NS);
	while (rank > 1 && life->joins.at[rank - 1].begin > time &&
	       life->joins.at[rank - 2].end > time + STAMPS_APART_NS / 10)
		rank--;
	return rank ? life->joins.at[rank - 1].thread : HW_NONE;
}

static bool is_inside_a_runtimes_wait(const struct follower *follower)
{
	if (follower->open == HW_NONE || !spins(follower->kind))
		return false;
	return follower->kind == HW_LOCK_USER ? follower->user_ends_left
					      : follower->kind != HW_LOCK_SPINLOCK;
}

static void take_wait(struct reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct follower *follower = &reader->followers[row->thread];
	bool has_object = row->kind != HW_LOCK_JOIN && !is_openmp_meeting(row->kind);
	if (is_inside_a_runtimes_wait(follower) || (has_object && row->object == HW_NONE))
		return;
	uint32_t node = node_of(reader, row), lock, owner = row->owner;
	if (has_object) {
		lock = hw_lock_awaited(&syncs->locks, row);
	} else if (row->kind == HW_LOCK_JOIN) {
		owner = thread_joined(&syncs->lives[row->thread], row->time);
		lock = hw_lock_without_object(
			&syncs->locks, HW_LOCK_JOIN,
			owner == HW_NONE ? HW_NONE : reader->profile->threads.at[owner].pool);
	} else {
		lock = hw_lock_without_object(&syncs->locks, row->kind,
					      hw_lock_place(&syncs->places, node).site);
	}
	open_wait(reader, row->thread, row->kind, lock, node, row->time);
	follower->object = row->object;
	uint32_t mutex = row->other == HW_NONE
				 ? HW_NONE
				 : hw_lock_in(&syncs->locks, row->other, HW_LOCK_MUTEX);
	syncs->details.at[follower->open] = (struct hw_wait_detail){mutex, owner, HW_NONE};
	struct hw_team_member *member = member_of(reader, row->thread);
	if (row->kind == HW_LOCK_BARRIER)
		arrive(reader, row->thread, hw_map_at(&reader->rounds, hw_pair(HW_NONE, lock)),
		       HW_NONE);
	else if (row->kind == HW_LOCK_OMP_BARRIER && member)
		arrive(reader, row->thread,
		       hw_map_at(&reader->rounds, hw_pair(member->team, member->barriers++)),
		       member->team);
}

static void take_end(struct reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct follower *follower = &reader->followers[row->thread];
	follower->user_ends_left -= row->kind == HW_LOCK_USER;
	if (follower->open == HW_NONE || follower->kind != row->kind ||
	    follower->object != row->object)
		return;
	uint32_t round = syncs->details.at[follower->open].round;
	struct hw_lock_wait *wait = close_wait(reader, row->thread, row->time);
	wait->gave_up = row->action == HW_SYNC_GAVE_UP;
	// No one leaves a barrier before all have come, so whoever comes now is early for the next.
	if (row->kind == HW_LOCK_BARRIER &&
	    hw_map_get(&reader->rounds, hw_pair(HW_NONE, wait->lock)) == round)
		*hw_map_at(&reader->rounds, hw_pair(HW_NONE, wait->lock)) = HW_NONE;
	struct hw_team_member *member = member_of(reader, row->thread);
	// The thread that is to run a `single` block turns back, and arrives again after it.
	if (row->kind == HW_LOCK_OMP_BARRIER && wait->gave_up && member && round != HW_NONE) {
		member->barriers--;
		syncs->details.at[wait - reader->profile->locks.waits.at].round = HW_NONE;
	}
	const struct hw_team *team = member ? &syncs->teams.at[member->team] : NULL;
	if (row->kind == HW_LOCK_OMP_TASKS && team && team->worked_at > wait->begin &&
	    team->last_to_work != row->thread) {
		wait->waker = team->last_to_work;
		wait->woken_at = HW_MIN(team->worked_at, wait->end);
	}
}

static void take_sum(struct reader *reader, uint32_t id)
{
	const struct hw_sync_row *row = &reader->profile->result.syncs.at[id];
	struct hw_locks *locks = &reader->profile->locks;
	if (is_inside_a_runtimes_wait(&reader->followers[row->thread]))
		return;
	uint32_t lock = row->action == HW_SYNC_HELD
				? hw_lock_in(&reader->syncs->locks, row->object, row->kind)
				: hw_lock_awaited(&reader->syncs->locks, row);
	uint32_t wait =
		hw_add_lock_wait(reader->syncs, row->thread, lock, node_of(reader, row), row->time);
	locks->waits.at[wait].sum = id;
	if (row->action == HW_SYNC_HELD) {
		hw_vec_push(&locks->holds, locks->waits.at[wait]);
		locks->waits.count = --reader->syncs->details.count;
	}
}

static void take_release(struct reader *reader, const struct hw_sync_row *row)
{
	uint32_t lock = hw_lock_in(&reader->syncs->locks, row->object, row->kind);
	struct hw_release release = {row->time, row->thread, node_of(reader, row),
				     row->action == HW_SYNC_RELEASE_ALL};
	struct hw_lock *own = &reader->profile->locks.all.at[lock];
	if (own->releases.count) // Look-ups need them in order, which the rows' times may not be.
		release.time = HW_MAX(release.time, hw_vec_last(&own->releases)->time);
	hw_vec_push(&own->releases, release);
	reader->syncs->locks.lives.at[lock].taken_releases += row->was_taken;
}

static void go_to_pool(struct reader *reader, uint32_t thread, uint64_t time)
{
	open_wait(reader, thread, HW_LOCK_TEAM,
		  hw_lock_without_object(&reader->syncs->locks, HW_LOCK_TEAM, 0),
		  hw_calls_child(&reader->profile->calls, HW_NONE, HW_PSEUDO_IDLE_POOL), time);
}

static void wait_for_team(struct reader *reader, uint32_t thread, uint32_t opened_at, uint64_t time)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t site = hw_lock_place(&syncs->places, opened_at).site;
	open_wait(reader, thread, HW_LOCK_TEAM,
		  hw_lock_without_object(&syncs->locks, HW_LOCK_OMP_BARRIER, site), opened_at,
		  time);
}

static void take_enter(struct reader *reader, const struct hw_sync_row *row, uint32_t id)
{
	struct hw_syncs *syncs = reader->syncs;
	struct follower *follower = &reader->followers[row->thread];
	struct hw_team *team = &syncs->teams.at[id];
	if (follower->open != HW_NONE && is_openmp_meeting(follower->kind)) {
		struct hw_lock_wait *wait = close_wait(reader, row->thread, row->time);
		wait->waker_node = team->node;
		if (team->thread != row->thread) {
			wait->waker = team->thread;
			wait->woken_at = HW_MIN(HW_MAX(team->begin, wait->begin), wait->end);
		}
	}
	hw_vec_push(&follower->members, (uint32_t)syncs->members.count);
	hw_vec_push(&syncs->members,
		    (struct hw_team_member){row->time, row->thread, id, team->last_member, 0});
	team->last_member = (uint32_t)syncs->members.count - 1;
}

static void take_leave(struct reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	const struct hw_team_member *member = member_of(reader, row->thread);
	if (!member)
		return;
	reader->followers[row->thread].members.count--;
	const struct hw_team *team = &syncs->teams.at[member->team];
	if (team->end) {
		if (team->thread != row->thread)
			go_to_pool(reader, row->thread, row->time);
		return;
	}
	wait_for_team(reader, row->thread, team->node, row->time);
	uint32_t *round = hw_map_at(&reader->rounds, hw_pair(member->team, HW_NONE));
	arrive(reader, row->thread, round, member->team);
	syncs->rounds.at[*round].closes_team = true;
}

static void take_join(struct reader *reader, const struct hw_sync_row *row, uint32_t id)
{
	struct hw_syncs *syncs = reader->syncs;
	struct hw_team *team = &syncs->teams.at[id];
	if (team->end)
		return;
	team->end = HW_MAX(row->time, 1);
	uint32_t round = hw_map_get(&reader->rounds, hw_pair(id, HW_NONE));
	for (uint32_t member = team->last_member; member != HW_NONE;
	     member = syncs->members.at[member].earlier_member) {
		uint32_t thread = syncs->members.at[member].thread;
		struct follower *follower = &reader->followers[thread];
		if (follower->members.count && *hw_vec_last(&follower->members) == member)
			follower->members.count--; // A team of one may have no barrier.
		if (follower->open == HW_NONE || round == HW_NONE ||
		    syncs->details.at[follower->open].round != round)
			continue;
		close_wait(reader, thread, row->time);
		if (thread != team->thread)
			go_to_pool(reader, thread, row->time);
	}
}

static void take_team_row(struct reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	uint32_t *team = &reader->team_of_object[row->object];
	if (row->action == HW_SYNC_FORK) {
		*team = (uint32_t)syncs->teams.count;
		hw_vec_push(&syncs->teams, (struct hw_team){.begin = row->time,
							    .thread = row->thread,
							    .node = node_of(reader, row),
							    .body = row->function,
							    .last_member = HW_NONE});
		// The opener waits for its threads to gather, before it begins its own share.
		wait_for_team(reader, row->thread, syncs->teams.at[*team].node, row->time);
		reader->profile->locks.waits.at[reader->followers[row->thread].open].is_continued =
			true;
	} else if (*team != HW_NONE && row->action == HW_SYNC_ENTER) {
		take_enter(reader, row, *team);
	} else if (*team != HW_NONE) {
		take_join(reader, row, *team);
	}
}

static void take_work(struct reader *reader, const struct hw_sync_row *row)
{
	struct follower *follower = &reader->followers[row->thread];
	bool suspends = follower->open != HW_NONE && is_openmp_meeting(follower->kind);
	hw_vec_push(&follower->suspended, suspends ? follower->open : HW_NONE);
	if (suspends)
		close_wait(reader, row->thread, row->time);
}

static void take_worked(struct reader *reader, const struct hw_sync_row *row)
{
	struct hw_syncs *syncs = reader->syncs;
	struct follower *follower = &reader->followers[row->thread];
	const struct hw_team_member *member = member_of(reader, row->thread);
	uint32_t before = follower->suspended.count
				  ? follower->suspended.at[--follower->suspended.count]
				  : HW_NONE;
	uint32_t round = before == HW_NONE ? HW_NONE : syncs->details.at[before].round;
	uint32_t team = round != HW_NONE ? syncs->rounds.at[round].team
			: member	 ? member->team
					 : HW_NONE;
	if (team != HW_NONE) {
		syncs->teams.at[team].last_to_work = row->thread;
		syncs->teams.at[team].worked_at = row->time;
	}
	if (before == HW_NONE)
		return;
	struct hw_lock_wait wait = reader->profile->locks.waits.at[before];
	bool is_closing = round != HW_NONE && syncs->rounds.at[round].closes_team;
	open_wait(reader, row->thread,
		  is_closing ? HW_LOCK_TEAM : reader->profile->locks.all.at[wait.lock].kind,
		  wait.lock, wait.node, row->time);
	reader->profile->locks.waits.at[follower->open].is_continued = true;
	if (round != HW_NONE)
		arrive(reader, row->thread, &round, team);
}

static void take_row(struct reader *reader, uint32_t id)
{
	const struct hw_sync_row *row = &reader->profile->result.syncs.at[id];
	bool has_object = row->object != HW_NONE;
	if (row->kind >= HW_LOCK_KIND_COUNT || row->time > reader->profile->elapsed_ns)
		return;
	switch (row->action) {
	case HW_SYNC_INIT:
	case HW_SYNC_DESTROY:
	case HW_SYNC_NAME:
		if (has_object)
			hw_lock_lives_take(&reader->syncs->locks, id);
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
			struct hold hold = {
				hw_lock_in(&reader->syncs->locks, row->object, HW_LOCK_FUTEX),
				node_of(reader, row)};
			hw_vec_push(&reader->followers[row->thread].holds, hold);
		}
		break;
	case HW_SYNC_FORK:
	case HW_SYNC_ENTER:
	case HW_SYNC_JOIN:
		if (has_object)
			take_team_row(reader, row);
		break;
	case HW_SYNC_LEAVE:
		take_leave(reader, row);
		break;
	case HW_SYNC_WORK:
		take_work(reader, row);
		break;
	case HW_SYNC_WORKED:
		take_worked(reader, row);
		break;
	default:
		break;
	}
}

/** Sync rows, and after their ids the catches of futexes. */
static void put_in_order(struct reader *reader, hw_keyed_ids *ret)
{
	const struct hw_result *result = &reader->profile->result;
	HW_AUTO_FREE uint64_t *latest = hw_new_array(uint64_t, result->threads.count);
	for (uint32_t id = 0; id < result->syncs.count; id++) {
		const struct hw_sync_row *row = &result->syncs.at[id];
		bool is_end = row->action == HW_SYNC_WAITED || row->action == HW_SYNC_GAVE_UP;
		bool is_late = row->action == HW_SYNC_BRIEF_WAITS || row->action == HW_SYNC_HELD ||
			       row->action == HW_SYNC_RELEASE;
		// Two ticks of the recorder may convert a thread's times a little out of order.
		if (!is_late)
			latest[row->thread] = HW_MAX(latest[row->thread], row->time);
		hw_vec_push(ret,
			    (struct hw_keyed_id){is_late ? row->time : latest[row->thread], id});
		reader->followers[row->thread].user_ends_left +=
			is_end && row->kind == HW_LOCK_USER;
	}
	for (uint32_t id = 0; id < result->catches.count; id++)
		if (result->catches.at[id].object != HW_NONE)
			hw_vec_push(ret, (struct hw_keyed_id){result->catches.at[id].time,
							      (uint32_t)result->syncs.count + id});
	hw_sort_by_key(ret);
}

static void finish_thread(struct reader *reader, uint32_t thread)
{
	struct follower *follower = &reader->followers[thread];
	struct hw_locks *locks = &reader->profile->locks;
	uint32_t last = follower->open;
	close_unended(reader, thread, UINT64_MAX);
	for (size_t i = 0;
	     last != HW_NONE && locks->waits.at[last].never_ended && i < follower->holds.count;
	     i++) {
		locks->all.at[follower->holds.at[i].lock].last_holder = thread;
		locks->all.at[follower->holds.at[i].lock].last_holder_node =
			follower->holds.at[i].node;
	}
	hw_vec_deinit(&follower->suspended);
	hw_vec_deinit(&follower->members);
	hw_vec_deinit(&follower->holds);
}

void hw_read_syncs(struct hw_syncs *syncs, struct hw_profile *profile, struct hw_life *lives)
{
	const struct hw_result *result = &profile->result;
	*syncs = (struct hw_syncs){profile, lives, .places.profile = profile,
				   .lock_of_catch = hw_new_ids(result->catches.count)};
	hw_lock_lives_init(&syncs->locks, profile, &syncs->places);
	HW_AUTO_FREE struct follower *followers =
		hw_new_array(struct follower, profile->threads.count);
	HW_AUTO_FREE uint32_t *team_of_object = hw_new_ids(result->objects.count);
	struct reader reader = {syncs, profile, followers, team_of_object, {0}};
	for (size_t thread = 0; thread < profile->threads.count; thread++)
		followers[thread].open = HW_NONE;
	HW_AUTO_FREE hw_keyed_ids in_order = {0};
	put_in_order(&reader, &in_order);
	hw_vec_each(item, &in_order) {
		size_t caught = item->id - result->syncs.count;
		if (item->id < result->syncs.count)
			take_row(&reader, item->id);
		else
			syncs->lock_of_catch[caught] = hw_lock_in(
				&syncs->locks, result->catches.at[caught].object, HW_LOCK_FUTEX);
	}
	for (uint32_t thread = 0; thread < profile->threads.count; thread++)
		finish_thread(&reader, thread);
	hw_map_deinit(&reader.rounds);
}

void hw_syncs_deinit(struct hw_syncs *syncs)
{
	hw_lock_places_deinit(&syncs->places);
	hw_lock_lives_deinit(&syncs->locks);
	free(syncs->lock_of_catch);
	hw_vec_deinit(&syncs->teams);
	hw_vec_deinit(&syncs->members);
	hw_vec_deinit(&syncs->rounds);
	hw_vec_deinit(&syncs->details);
}
