/** @file What the steps of the sync stage share. sync_model.c lists them. */
#pragma once
#include "profile/sync/lock_identity.h"
#include "profile/sync/sync_model.h"

/** One instance of an OpenMP parallel region. */
struct hw_team {
	uint64_t begin, end; ///< `end` is 0 if it was never closed.
	uint32_t thread, node;
	uint32_t body; ///< A location, or HW_NONE.
	uint32_t last_member;
	uint32_t last_to_work; ///< The thread that last ended a task, and when.
	uint64_t worked_at;
};

/** One thread's part in a team. */
struct hw_team_member {
	uint64_t entered;
	uint32_t thread, team, earlier_member;
	uint32_t barriers; ///< How many it has reached.
};

/** One time that threads gather at a barrier. */
struct hw_gathering {
	uint64_t released;   ///< When the last thread arrived.
	uint32_t lock, team; ///< `team` is HW_NONE outside OpenMP.
	uint32_t last_thread, last_node;
	bool closes_team;
	bool is_on_futex; ///< A thread polls for a while before its wait is seen.
};

/** What only these steps need of a lock wait. Each is HW_NONE where it does not apply. */
struct hw_wait_detail {
	uint32_t mutex; ///< A condition's lock.
	uint32_t owner; ///< The thread that held the lock as the wait began.
	uint32_t gathering;
};

struct hw_syncs {
	const struct hw_input *input;
	const struct hw_result *result; ///< The input's.
	const struct hw_histories *histories;
	const struct hw_threads *threads;
	struct hw_calls *calls;
	struct hw_arena *arena;
	struct hw_warning_list *warnings;
	struct hw_sync_model *model;
	struct hw_locks *locks; ///< The model's.
	struct hw_lock_places places;
	struct hw_lock_identities identities;
	uint32_t *lock_of_catch;
	struct hw_map signalled; ///< As hw_find_enders fills it.
	hw_keyed_ids
		*polls; ///< By thread: from each time on, it polls in that node, for no known lock.
	HW_VEC(struct hw_team) teams;
	HW_VEC(struct hw_team_member) members;
	HW_VEC(struct hw_gathering) gatherings;
	HW_VEC(struct hw_wait_detail) details; ///< By lock wait.
};

/** A row for time of unknown place, under the thread's start function. */
static inline uint32_t hw_pseudo_node(const struct hw_syncs *syncs, uint32_t thread,
				      enum hw_pseudo pseudo)
{
	return hw_calls_child(syncs->calls, syncs->threads->all.at[thread].start_node, pseudo);
}

static inline void hw_wake(struct hw_lock_wait *wait, uint32_t thread, uint32_t node, uint64_t time)
{
	wait->waker = thread;
	wait->waker_node = node;
	wait->woken_at = HW_MIN(HW_MAX(time, wait->begin), wait->end);
}

/** Adds an empty wait that has no waker, and returns its id. */
uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin);
uint64_t hw_ns_in_state(const hw_intervals *intervals, enum hw_state state, uint64_t begin,
			uint64_t end);
