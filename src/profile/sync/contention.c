#include "profile/sync/contention.h"

#include "profile/calls/lock_calls.h"
#include "profile/contention/initializers.h"
#include "profile/contention/judge.h"
#include "profile/contention/turns.h"
#include "profile/sync/parked_locks.h"
#include "profile/sync/polled_locks.h"
#include "profile/sync/python_waits.h"

/** How a lock was waited on. */
struct use {
	uint32_t longest; ///< Its longest wait that was seen, or else its first.
	uint32_t count;
	uint32_t waiter; ///< The last.
	bool is_shared;	 ///< It is the lock itself, and not one thread's place to sleep.
};

static bool lives_overlap(const struct hw_syncs *syncs, uint32_t a, uint32_t b)
{
	const struct hw_thread *threads = syncs->threads->all.at;
	return a != b && threads[a].begin < threads[b].end && threads[b].begin < threads[a].end;
}

static uint64_t length_of(const struct hw_lock_wait *wait)
{
	return wait->end - wait->begin;
}

/** A thread's place to sleep has no name, and is woken by others. A later thread may reuse it. */
static struct use *find_uses(const struct hw_syncs *syncs)
{
	const struct hw_locks *locks = syncs->locks;
	struct use *uses = hw_new_array(struct use, locks->all.count);
	for (uint32_t id = 0; id < locks->waits.count; id++) {
		const struct hw_lock_wait *wait = &locks->waits.at[id];
		struct use *use = &uses[wait->lock];
		use->is_shared |= use->count && lives_overlap(syncs, use->waiter, wait->thread);
		if (!use->count++ ||
		    (!wait->is_estimated &&
		     (locks->waits.at[use->longest].is_estimated ||
		      length_of(wait) > length_of(&locks->waits.at[use->longest]))))
			use->longest = id;
		use->waiter = wait->thread;
	}
	for (size_t id = 0; id < locks->all.count; id++) {
		const struct hw_lock *lock = &locks->all.at[id];
		uses[id].is_shared |= lock->object == HW_NONE || lock->named != HW_NONE ||
				      syncs->result->objects.at[lock->object].module != HW_NONE;
		hw_vec_each(release, &lock->releases)
			uses[id].is_shared |= release->thread == uses[id].waiter;
	}
	return uses;
}

static bool is_open_question(const struct hw_syncs *syncs, uint32_t lock, const struct use *use)
{
	const struct hw_lock_state *state = &syncs->identities.states.at[lock];
	if (!state->has_seen_wait || state->is_held ||
	    syncs->locks->all.at[lock].kind == HW_LOCK_BARRIER)
		return false;
	switch (state->waited_as) {
	case HW_LOCK_SEMAPHORE:
	case HW_LOCK_EVENT:
		// The runtime sees who has taken one. One that a thread makes for a single wait, as
		// Python does for each kind of wait, says nothing by the names that it is taken
		// under.
		return !use->is_shared && !state->taken_releases &&
		       (use->count > 1 || state->creator != use->waiter);
	case HW_LOCK_FUTEX:
		return !use->is_shared ||
		       !hw_lock_traits(syncs->locks->all.at[lock].kind)->is_exclusion;
	default:
		return state->waited_as == HW_LOCK_CONDITION;
	}
}

static void mark_as_held(struct hw_syncs *syncs, uint32_t id)
{
	struct hw_lock *lock = &syncs->locks->all.at[id];
	syncs->identities.states.at[id].is_held = true;
	if (lock->kind == HW_LOCK_FUTEX)
		lock->kind = HW_LOCK_MUTEX;
}

/** The release of a guard comes after the work, and that of a `pthread_once` is not seen. */
static void find_initializer(struct hw_syncs *syncs, const struct hw_scene *scene,
			     const struct hw_lock_wait *wait)
{
	struct hw_lock *lock = &syncs->locks->all.at[wait->lock];
	if (wait->waker != HW_NONE) {
		uint32_t node = hw_initializer_in(scene, wait, wait->waker);
		hw_vec_each(release, &lock->releases)
			if (node != HW_NONE && release->time == wait->woken_at)
				release->node = node;
		return;
	}
	if (lock->releases.count || wait->gave_up)
		return;
	const hw_thread_list *threads = &syncs->threads->all;
	struct hw_release found = {wait->woken_at, HW_NONE, HW_NONE, true};
	for (uint32_t id = 0; id < threads->count; id++) {
		if (threads->at[id].process != threads->at[wait->thread].process ||
		    !lives_overlap(syncs, id, wait->thread))
			continue;
		uint32_t node = hw_initializer_in(scene, wait, id);
		if (node != HW_NONE && found.thread != HW_NONE)
			return; // The call serves several flags.
		if (node != HW_NONE)
			found = (struct hw_release){wait->woken_at, id, node, true};
	}
	if (found.thread != HW_NONE)
		hw_vec_push(&lock->releases, found);
}

/** Gives a guard's waits to the initializer, which had finished when the first of them ended. */
static void wake_by_initializers(struct hw_syncs *syncs, const bool *is_once)
{
	struct hw_locks *locks = syncs->locks;
	for (int pass = 0; pass < 2; pass++) {
		hw_vec_each(wait, &locks->waits) {
			struct hw_lock *lock = &locks->all.at[wait->lock];
			if (!is_once[wait->lock] || lock->releases.count != 1 || wait->gave_up ||
			    wait->sum != HW_NONE || wait->is_estimated)
				continue;
			struct hw_release *release = lock->releases.at;
			if (!pass && !syncs->identities.states.at[wait->lock].has_seen_wait)
				release->time = HW_MIN(release->time, wait->end);
			else if (pass && wait->thread != release->thread &&
				 wait->begin < release->time)
				hw_wake(wait, release->thread, release->node, release->time);
		}
	}
}

/** The runtimes' own locks, which their callers' names give away. */
static void find_known_locks(struct hw_syncs *syncs, const struct hw_scene *scene,
			     const struct use *uses)
{
	struct hw_locks *locks = syncs->locks;
	HW_AUTO_FREE bool *is_once = hw_new_array(bool, locks->all.count);
	HW_AUTO_FREE uint32_t *role_of_node = hw_new_ids(syncs->calls->nodes.count);
	for (uint32_t id = 0; id < locks->all.count; id++) {
		if (!uses[id].count || locks->all.at[id].object == HW_NONE)
			continue;
		const struct hw_lock_wait *wait = &locks->waits.at[uses[id].longest];
		struct hw_lock_state *state = &syncs->identities.states.at[id];
		if (role_of_node[wait->node] == HW_NONE)
			role_of_node[wait->node] = hw_lock_call_at(syncs->calls, wait->node).role;
		unsigned role = role_of_node[wait->node], kind = locks->all.at[id].kind;
		if ((role != HW_ALLOCATES && role != HW_RUNS_ONCE) ||
		    (kind != HW_LOCK_FUTEX && kind != HW_LOCK_MUTEX))
			continue;
		is_once[id] = role == HW_RUNS_ONCE;
		// An allocator of the program's own has locks with better names.
		uint32_t module = syncs->result->objects.at[locks->all.at[id].object].module;
		if (!is_once[id] && (!state->has_seen_wait || module == HW_NONE))
			state->known_as = "malloc's lock";
		mark_as_held(syncs, id);
		if (is_once[id])
			find_initializer(syncs, scene, wait);
	}
	wake_by_initializers(syncs, is_once);
}

static void move_node(const struct hw_map *moves, uint32_t *node)
{
	uint32_t moved = hw_map_get(moves, *node);
	*node = moved == HW_NONE ? *node : moved;
}

/** Where no name marks a lock's own functions, the one that calls them both is the lock's user. */
static void move_to_brackets(struct hw_syncs *syncs, const hw_ids *ids,
			     const enum hw_verdict *verdicts)
{
	struct hw_locks *locks = syncs->locks;
	struct hw_map moves = {0};
	for (size_t i = 0; i < ids->count; i++) {
		if (verdicts[i] != HW_CONTENDS_IN_BRACKET)
			continue;
		const struct hw_lock_wait *wait = &locks->waits.at[ids->at[i]];
		if (hw_map_get(&moves, wait->node) != HW_NONE &&
		    hw_map_get(&moves, wait->waker_node) != HW_NONE)
			continue;
		struct hw_bracket bracket =
			hw_bracket_of(syncs->calls, wait->node, wait->waker_node);
		*hw_map_at(&moves, wait->node) = bracket.waits_at;
		*hw_map_at(&moves, wait->waker_node) = bracket.wakes_at;
	}
	HW_AUTO_FREE bool *is_moved = hw_new_array(bool, locks->all.count);
	for (size_t i = 0; moves.count && i < ids->count; i++) {
		if (verdicts[i] == HW_RESTS)
			continue;
		struct hw_lock_wait *wait = &locks->waits.at[ids->at[i]];
		move_node(&moves, &wait->node);
		move_node(&moves, &wait->waker_node);
		if (!is_moved[wait->lock])
			hw_vec_each(release, &locks->all.at[wait->lock].releases)
				move_node(&moves, &release->node);
		is_moved[wait->lock] = true;
	}
	hw_map_deinit(&moves);
}

/** By node: whether signals ended most of the waiting there. */
static bool *find_signalled_nodes(const struct hw_syncs *syncs)
{
	const hw_wait_list *waits = &syncs->model->waits;
	HW_AUTO_FREE int64_t *votes = hw_new_array(int64_t, syncs->calls->nodes.count);
	bool *is_signalled = hw_new_array(bool, syncs->calls->nodes.count);
	for (uint32_t id = 0; id < waits->count; id++) {
		const struct hw_wait *wait = &waits->at[id];
		int64_t ns = (int64_t)(wait->end - wait->begin);
		votes[wait->node] += hw_map_get(&syncs->signalled, id) == HW_NONE ? -ns : ns;
		is_signalled[wait->node] = votes[wait->node] > 0;
	}
	return is_signalled;
}

/** Processes that share memory may sleep until the holder sends a signal, as PostgreSQL's do. */
static void add_signalled_waits(struct hw_syncs *syncs, const struct hw_scene *scene,
				hw_ids *parked)
{
	if (!syncs->signalled.count)
		return;
	const hw_wait_list *waits = &syncs->model->waits;
	HW_AUTO_FREE bool *is_signalled = find_signalled_nodes(syncs);
	HW_AUTO_VEC(struct hw_lock_wait) asked = {0};
	HW_AUTO_FREE hw_ids ids = {0};
	for (uint32_t id = 0; id < waits->count; id++) {
		const struct hw_wait *wait = &waits->at[id];
		if (!is_signalled[wait->node] || wait->lock_wait != HW_NONE || wait->polls)
			continue;
		uint32_t stack = hw_map_get(&syncs->signalled, id);
		struct hw_lock_wait own = {.begin = wait->begin,
					   .end = wait->resumed,
					   .woken_at = wait->resumed,
					   .thread = wait->thread,
					   .node = wait->node,
					   .lock = HW_NONE,
					   .waker = HW_NONE,
					   .waker_node = HW_NONE};
		if (stack != HW_NONE)
			hw_wake(&own, wait->waker, syncs->calls->node_of_stack[stack],
				wait->woken_at);
		hw_vec_push(&asked, own);
		hw_vec_push(&ids, id);
	}
	HW_AUTO_FREE enum hw_verdict *verdicts = hw_new_array(enum hw_verdict, asked.count);
	hw_judge_waits(scene, syncs->locks, asked.at, asked.count, verdicts);
	for (size_t i = 0; i < asked.count; i++) {
		const struct hw_lock_wait *own = &asked.at[i];
		struct hw_wait *wait = &waits->at[ids.at[i]];
		if (verdicts[i] == HW_RESTS)
			continue;
		// The lock is a stand-in, until the parked waits are gathered.
		uint32_t lock = hw_lock_without_object(&syncs->identities, HW_LOCK_SPINLOCK, 0);
		ids.at[i] = wait->lock_wait =
			hw_add_lock_wait(syncs, own->thread, lock, own->node, own->begin);
		struct hw_lock_wait *added = &syncs->locks->waits.at[wait->lock_wait];
		added->end = own->end;
		hw_wake(added, own->waker, own->waker_node, own->woken_at);
		hw_vec_push(parked, wait->lock_wait);
	}
	move_to_brackets(syncs, &ids, verdicts);
}

void hw_find_contention(struct hw_syncs *syncs)
{
	struct hw_locks *locks = syncs->locks;
	const struct hw_scene scene = {syncs->calls, syncs->histories, syncs->model->activities,
				       &syncs->model->waits};
	HW_AUTO_FREE hw_ids parked = {0};
	hw_sort_python_waits(syncs, &parked);
	HW_AUTO_FREE struct use *uses = find_uses(syncs);
	find_known_locks(syncs, &scene, uses);
	HW_AUTO_VEC(struct hw_lock_wait) asked = {0};
	HW_AUTO_FREE hw_ids ids = {0};
	for (uint32_t id = 0; id < locks->waits.count; id++) {
		struct hw_lock_wait wait = locks->waits.at[id];
		if (!is_open_question(syncs, wait.lock, &uses[wait.lock]) ||
		    hw_is_python_wait(syncs, &wait))
			continue;
		wait.lock = uses[wait.lock].is_shared ? wait.lock : HW_NONE;
		hw_vec_push(&asked, wait);
		hw_vec_push(&ids, id);
	}
	HW_AUTO_FREE enum hw_verdict *verdicts = hw_new_array(enum hw_verdict, asked.count);
	hw_judge_waits(&scene, locks, asked.at, asked.count, verdicts);
	move_to_brackets(syncs, &ids, verdicts);
	for (size_t i = 0; i < asked.count; i++) {
		if (verdicts[i] != HW_RESTS && asked.at[i].lock == HW_NONE)
			hw_vec_push(&parked, ids.at[i]);
		else if (verdicts[i] != HW_RESTS)
			mark_as_held(syncs, asked.at[i].lock);
	}
	hw_add_polling_for_locks(syncs, &parked);
	add_signalled_waits(syncs, &scene, &parked);
	hw_gather_parked_waits(syncs, &parked);
}
