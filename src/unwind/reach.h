/** @file Tells a true return address from a stale one, by where its call instruction leads. */
#pragma once
#include "unwind/unwind.h"

enum hw_reach {
	HW_REACH_NO,
	HW_REACH_MAYBE, ///< The call, or a tail call after it, goes through a pointer.
	HW_REACH_YES,
};

/** Whether the call that `caller` returns from gets, by any tail calls, to `callee`'s function. */
enum hw_reach hw_call_reaches(const struct hw_space *space, const struct hw_unwound_frame *caller,
			      const struct hw_unwound_frame *callee);

/** The runtime address that the call goes straight to, within its own binary; else 0. */
uint64_t hw_call_own_target(const struct hw_unwound_frame *caller);
