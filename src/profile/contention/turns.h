/** @file Two things that threads do at a lock, and not where they rest or meet. */
#pragma once
#include "base/sort.h"
#include "profile/contention/scene.h"

/** Waits that are alike, each with a waker. */
struct hw_turns {
	const struct hw_lock_wait *all;
	const struct hw_keyed_id *chosen; ///< Ids in `all`, by the time that they were woken.
	size_t count;
};

/**
 * Whether those who wait and those who wake are the same threads, so that a turn comes round
 * again. Work only flows one way: from a producer to a pool, or down a pipeline.
 */
bool hw_roles_swap(const struct hw_turns *turns);

/** A function that both waits and wakes, and its nodes that do so. */
struct hw_bracket {
	uint32_t waits_at, wakes_at;
};

/** The innermost of the program's functions that is on both stacks, at two places; or HW_NONE. */
struct hw_bracket hw_bracket_of(const struct hw_calls *calls, uint32_t waiter, uint32_t waker);
/** Equal for the nodes of one line, or without lines of one instruction. */
uint64_t hw_site_key(const struct hw_calls *calls, uint32_t node);

enum hw_exclusion {
	HW_NOT_IN_TURN,
	HW_IN_TURN, ///< But the threads do nothing else, like a pool with one job that it keeps
		    ///< requeuing.
	HW_IN_TURN_WITH_OTHER_WORK,
};

/**
 * Whether the bracket holds code that threads run one at a time: the waker is alone in it while
 * another waits, and leaves it when it wakes the other. At a barrier the waker comes from
 * elsewhere, and in a pool it goes on with the same work. `begins` has, by thread, when each wait
 * began.
 */
enum hw_exclusion hw_exclusion_of(const struct hw_scene *scene, const struct hw_turns *turns,
				  const hw_keyed_ids *begins);
