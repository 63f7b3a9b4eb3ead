/** @file Finds the code that a thread waited for at a static variable's guard or a `call_once`. */
#pragma once
#include "profile/contention/scene.h"

/**
 * The node of the function that `thread` mostly ran during the wait, from the same call as the
 * waiter's. That call's own node if the work was inlined; HW_NONE if the thread was not seen there.
 */
uint32_t hw_initializer_in(const struct hw_scene *scene, const struct hw_lock_wait *wait,
			   uint32_t thread);
