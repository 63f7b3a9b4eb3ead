/**
 * @file Tells waits for a holder from waits for work, whatever the threads slept on. It goes by
 * what they called, by who woke whom, and by what the waker was doing (docs/locks.md).
 */
#pragma once
#include "profile/contention/scene.h"

enum hw_verdict {
	HW_RESTS,
	HW_CONTENDS,
	HW_CONTENDS_IN_BRACKET, ///< Only its hw_bracket_of says where the program takes the lock.
};

/**
 * Gives a verdict on each wait. Of a wait it reads the times, the thread, the node,
 * the waker and the waker's node. Its `lock` is one of `locks` if that is what the threads share,
 * and HW_NONE if the thread slept on something of its own. The waits of one lock are judged alike,
 * as are the others of one node, so those without a waker go with the rest.
 */
void hw_judge_waits(const struct hw_scene *scene, const struct hw_locks *locks,
		    const struct hw_lock_wait *waits, size_t count, enum hw_verdict *ret);
