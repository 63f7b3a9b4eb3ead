/** @file Locks and whatever else threads wait for each other on: who waited, and for whom. */
#pragma once
#include "base/vector.h"
#include "result/kinds.h"

enum hw_lock_naming { HW_BY_USER, HW_BY_VARIABLE, HW_BY_CREATION, HW_BY_USE, HW_BY_RUNTIME };

/** A release, signal or post while some thread waited. */
struct hw_release {
	uint64_t time;
	uint32_t thread, node;
	bool wakes_all;
};

/** One object, from its creation to its destruction. */
struct hw_lock {
	const char *name;
	/** The result's. HW_NONE for joins, OpenMP's barriers, and locks whose waiters are parked.
	 */
	uint32_t object;
	uint32_t family;  ///< HW_NONE if there is nothing to say of it.
	uint32_t created; ///< The node of its init call, or HW_NONE.
	uint32_t named;	  ///< The result's sync row in which the program named it, or HW_NONE.
	uint32_t count;	  ///< 1, unless it stands for those of a series that no thread waited for.
	uint8_t kind;	  ///< An hw_lock_kind; for a bare futex, what its callers' names say.
	bool is_idle;	  ///< Its waiters wait for work, and not for each other to let go.
	HW_VEC(struct hw_release) releases;	///< In time order.
	uint32_t last_holder, last_holder_node; ///< Of a lock that was never released; or HW_NONE.
	// These two tell it from the other locks at its object, in any segment of the run.
	uint64_t born_at; ///< When it was initialized, or 0.
	const char
		*member; ///< If it is named by its use: the last name in that expression; or NULL.
};

/** The locks that share a row: those of one name, or from one place. */
struct hw_lock_family {
	const char *name;
	enum hw_lock_naming named_by;
	uint32_t first, count; ///< Of its locks.
	uint32_t place;	       ///< The program's own node that made or took it, or HW_NONE.
	uint32_t variable;     ///< The result's row, or HW_NONE.
};

/** From a call to its return; or a sum of brief waits, or of holds, that began at `begin`. */
struct hw_lock_wait {
	uint64_t begin, end;
	uint64_t woken_at;
	uint64_t critical_ns; ///< Of it, the time that the critical path spent behind this lock.
	uint32_t thread, node, lock;
	uint32_t waker, waker_node; ///< Either may be HW_NONE.
	uint32_t ahead; ///< If parked: the waker's own last wait for the lock; or HW_NONE.
	uint32_t sum;	///< The result's sync row if it is a sum; else HW_NONE.
	bool spins;	///< The thread's time on a CPU in it is not work.
	bool gave_up, never_ended;
	/** It counts with another, as the rest of a wait that a task interrupted does. */
	bool is_continued;
	bool is_estimated; ///< On a bare futex, and given the lock of a like wait that was caught.
	bool is_retaking;  ///< For a condition's mutex, inside the wait on the condition.
};

/** By a timeout, a signal or a cancellation, and not by the end of the recording. */
static inline bool hw_turned_back(const struct hw_lock_wait *wait)
{
	return wait->gave_up && !wait->never_ended;
}

/** Each thread waits for the next to let go, and the last for the first. */
struct hw_deadlock {
	hw_ids waits; ///< Lock waits.
	uint64_t since;
};

struct hw_locks {
	HW_VEC(struct hw_lock) all;
	HW_VEC(struct hw_lock_family) families;
	HW_VEC(struct hw_lock_wait) waits; ///< In no order.
	HW_VEC(struct hw_lock_wait) holds; ///< Sums, under --lock-stats.
	HW_VEC(struct hw_deadlock) deadlocks;
};

void hw_locks_deinit(struct hw_locks *locks);

/** A part of a wait, and who is to blame for it. */
struct hw_holder {
	uint64_t until;
	uint32_t thread, node; ///< Either may be HW_NONE.
};

/** Who held the lock from that instant of the wait; for an idle wait, who ended it. */
struct hw_holder hw_holder_at(const struct hw_locks *locks, const struct hw_lock_wait *wait,
			      uint64_t time);

/** Remembers where each lock's releases come from one node in a row. It starts zeroed. */
struct hw_holder_runs {
	HW_VEC(hw_ids) last_of_run; ///< By lock, and then by release. Filled when first needed.
};

/**
 * As hw_holder_at, but the part goes on through later holders with the same node, up to `limit`. So
 * a wait in a queue of thousands need not be thousands of parts. The thread is the first holder's.
 */
struct hw_holder hw_holder_run_at(struct hw_holder_runs *runs, const struct hw_locks *locks,
				  const struct hw_lock_wait *wait, uint64_t time, uint64_t limit);
void hw_holder_runs_deinit(struct hw_holder_runs *runs);
