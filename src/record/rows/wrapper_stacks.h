/** @file The stacks that the runtime's wrappers send. Each ends in the wrapper that was called. */
#pragma once
#include "record/rows/stacks.h"

/** The thread that sent the events. */
struct hw_sync_sender {
	uint32_t thread, memory;
	const struct hw_space *space;
	struct hw_jit_program *program;
	struct hw_deep_stack *deep;
	const struct hw_map *threads_by_tid;
};

struct hw_wrapped_call {
	uint64_t site;
	uint64_t
		taken_at; ///< At a release: where the lock was taken, if that frame has gone; or 0.
	const struct hw_wire_call *copy;
	size_t size; ///< Of the copy. There is none if it is too small for the registers.
};

/** A cut stack of one frame. */
uint32_t hw_site_alone(struct hw_stacks *stacks, const struct hw_sync_sender *sender,
		       uint64_t site);
/** With no copy, or if the wrapper is not found in it, the stack is the call alone. */
uint32_t hw_stack_of_wrapper(struct hw_stacks *stacks, const struct hw_sync_sender *sender,
			     const struct hw_observation *seen, const struct hw_wrapped_call *call);
