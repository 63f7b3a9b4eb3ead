/** @file The steps that turn sync rows into locks, waits and teams, and what they share. */
#pragma once
#include "profile/sync/lock_identity.h"
#include "profile/threads/thread_history.h"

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

/** One gathering at a barrier. */
struct hw_gathering {
	uint64_t released;   ///< When the last thread arrived.
	uint32_t lock, team; ///< `team` is HW_NONE outside OpenMP.
	uint32_t last_thread, last_node;
	bool closes_team;
};

/** What only these steps need of a lock wait. Each is HW_NONE where it does not apply. */
struct hw_wait_detail {
	uint32_t mutex; ///< A condition's lock.
	uint32_t owner; ///< The thread that held the lock as the wait began.
	uint32_t gathering;
};

struct hw_syncs {
	struct hw_profile *profile;
	struct hw_history *histories;
	struct hw_lock_places places;
	struct hw_lock_identities identities;
	uint32_t *lock_of_catch;
	HW_VEC(struct hw_team) teams;
	HW_VEC(struct hw_team_member) members;
	HW_VEC(struct hw_gathering) gatherings;
	HW_VEC(struct hw_wait_detail) details; ///< By lock wait.
};

/** They are called in this order. The first fills `syncs`. */
void hw_read_syncs(struct hw_syncs *syncs, struct hw_profile *profile,
		   struct hw_history *histories);
void hw_find_wakers(struct hw_syncs *syncs);
void hw_split_at_spinning(const struct hw_syncs *syncs);
void hw_list_waits(struct hw_syncs *syncs);
void hw_name_locks(struct hw_syncs *syncs);
void hw_find_deadlocks(const struct hw_syncs *syncs);
void hw_find_regions(struct hw_syncs *syncs);
void hw_syncs_deinit(struct hw_syncs *syncs);

/** For weighed slices: a sample shows the polling that was too brief to be an interval. */
void hw_find_brief_spins(struct hw_profile *profile);

/** Adds an empty wait that has no waker, and returns its id. */
uint32_t hw_add_lock_wait(struct hw_syncs *syncs, uint32_t thread, uint32_t lock, uint32_t node,
			  uint64_t begin);
