/** @file Finds where in a stack the program's code ends and a lock's own code begins. */
#pragma once
#include "profile/calls/call_tree.h"

/**
 * The innermost node, up to this one, that is neither a runtime's nor a mere wrapper of locks. It
 * may still be inside a library's lock, which hw_calls_lock_user looks through as well.
 */
uint32_t hw_calls_past_wrappers(const struct hw_calls *calls, uint32_t node);

/** What the program asked for, as the names on the stack of a wait tell it. */
struct hw_lock_call {
	enum hw_lock_role role;
	uint32_t function; ///< The outermost that has a role; or HW_NONE.
	const char *name;  ///< What that was called by, which a tail call may hide; or NULL.
};

/** It reads names, so a caller with many waits keeps the answer for each node. */
struct hw_lock_call hw_lock_call_at(const struct hw_calls *calls, uint32_t node);
