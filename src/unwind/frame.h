/** @file The registers of one frame, and the step from them to the caller's by a rule. */
#pragma once
#include "unwind/rules/rule.h"
#include "unwind/unwind.h"

struct hw_frame_state {
	/** PC and SP always have values. */
	struct hw_regs regs;
	/** For these registers, the value is the address of the slot: few are ever needed. */
	uint32_t in_memory;
	struct hw_unwound_frame frame;
};

/** What stays the same throughout a walk. */
struct hw_walk_input {
	const struct hw_space *space;
	const struct hw_stack_copy *stack;
	const struct hw_walk *walk;
};

enum hw_step {
	HW_STEP_DONE,
	HW_STEP_NO_MEMORY,
	HW_STEP_NO_REGISTER,
	HW_STEP_BAD_FRAME,
};

bool hw_stack_read(const struct hw_walk_input *input, uint64_t runtime_addr, uint64_t *ret);

/** On HW_STEP_DONE the caller is in executable code. */
enum hw_step hw_frame_step(const struct hw_walk_input *input, const struct hw_frame_state *state,
			   const struct hw_rule *rule, struct hw_frame_state *ret);

static inline uint64_t hw_frame_elf_addr(const struct hw_unwound_frame *frame)
{
	return frame->runtime_addr - (frame->mapping ? frame->mapping->bias : 0);
}

static inline struct hw_image *hw_frame_image(const struct hw_unwound_frame *frame)
{
	return frame->mapping ? frame->mapping->image : NULL;
}
