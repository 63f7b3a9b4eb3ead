/** @file Unwinds captures, and gives equal stacks one id in the result. */
#pragma once
#include "record/jit/jit.h"
#include "record/rows/deep_stack.h"
#include "record/rows/python_codes.h"

/** Starts zeroed but for `modules`, `jit` and `python.modules`. */
struct hw_stacks {
	struct hw_modules *modules; ///< Borrowed.
	struct hw_jit *jit;	    ///< Borrowed.
	struct hw_map by_parent_and_location;
	struct hw_walk walk;
	struct hw_python_rows python;
};

/** The stack of `seen`; with no capture, a cut one with no frames. */
uint32_t hw_stacks_unwind(struct hw_stacks *stacks, const struct hw_space *space,
			  struct hw_jit_program *program, struct hw_deep_stack *deep,
			  const struct hw_observation *seen);
/** The two halves of that. The first fills `walk`, and is false if there is nothing to walk. */
bool hw_stacks_walk(struct hw_stacks *stacks, const struct hw_space *space,
		    struct hw_deep_stack *deep, const struct hw_observation *seen);
uint32_t hw_stacks_store(struct hw_stacks *stacks, struct hw_jit_program *program, uint64_t time,
			 struct hw_python_words python);
/** The stack with one more frame. `parent` is HW_NONE for the outermost. */
uint32_t hw_stacks_push(struct hw_stacks *stacks, uint32_t parent, uint32_t location);
/** The root of the stacks that were cut for that reason. */
uint32_t hw_stacks_cut(struct hw_stacks *stacks, enum hw_cut_reason reason);
void hw_stacks_deinit(struct hw_stacks *stacks);
