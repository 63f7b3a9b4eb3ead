/** @file Turns registers and a copy of a stack into the chain of calls. All input is untrusted. */
#pragma once
#include "binary/cpu.h"
#include "unwind/space.h"

enum { HW_MAX_FRAMES = 16384 };

struct hw_unwound_frame {
	uint64_t runtime_addr;
	/** Where on the stack `runtime_addr` was read; 0 if it came from a register. */
	uint64_t slot;
	const struct hw_mapping *mapping; ///< NULL only in the innermost frame.
	/** A return address; false in the innermost frame and in one that a signal interrupted. */
	bool after_call;
};

enum hw_unwind_end {
	HW_UNWIND_COMPLETE,  ///< Reached the outermost frame of the thread or coroutine.
	HW_UNWIND_NO_MEMORY, ///< Needed stack bytes that were not to be had.
	HW_UNWIND_NO_RULE,   ///< Nothing says how to leave a frame.
	HW_UNWIND_BAD_FRAME, ///< A rule led outside any code, or made no progress.
	HW_UNWIND_TOO_DEEP,
};

/** Starts zeroed and is reused from walk to walk. The owner frees `frames`. */
struct hw_walk {
	HW_VEC(struct hw_unwound_frame) frames; ///< Innermost first; never empty after a walk.
	enum hw_unwind_end end;
};

struct hw_stack_copy {
	uint64_t runtime_addr; ///< Of the first byte.
	const uint8_t *bytes;
	size_t size;
	/** Optional. Gives a word outside the copy; `walk` holds the frames found so far. */
	bool (*read_beyond)(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
			    uint64_t *ret);
	void *context;
};

/** `regs` has at least PC and SP; for a blocked thread it has little else. */
void hw_unwind(const struct hw_space *space, const struct hw_regs *regs,
	       const struct hw_stack_copy *stack, struct hw_walk *walk);
