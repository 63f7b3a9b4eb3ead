/**
 * @file Completes a stack that is deeper than its copy, from snapshots of the thread's memory.
 * The thread has run on since the copy, so a snapshot serves only if it still holds the outermost
 * return address of the copy, in the same slot. A frame so large that the copy has no return
 * address is matched by the call that leads to it.
 */
#pragma once
#include "record/observe/target.h"
#include "unwind/unwind.h"

struct hw_snapshot {
	uint64_t time, runtime_addr;
	HW_VEC(uint8_t) bytes;
};

/** One thread's. Starts zeroed. */
struct hw_deep_stack {
	struct hw_snapshot older, newer;
	size_t depth; ///< How much a snapshot takes; it grows as needed.
};

/** The context of one walk. */
struct hw_deep_walk {
	struct hw_deep_stack *stack;
	const struct hw_record_target *target;
	const struct hw_space *space;
	uint32_t tid;
	uint64_t time, sp; ///< Of the copy.
	struct hw_snapshot *chosen;
};

/** An hw_stack_copy.read_beyond, whose context is an hw_deep_walk. */
bool hw_deep_stack_read(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
			uint64_t *ret);
void hw_deep_stack_deinit(struct hw_deep_stack *stack);
