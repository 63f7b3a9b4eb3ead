#include "unwind/frame.h"
#include "unwind/image_private.h"

static enum hw_unwind_end follow(const struct hw_walk_input *input, struct hw_frame_state state,
				 struct hw_walk *walk)
{
	while (walk->frames.count < HW_MAX_FRAMES) {
		hw_vec_push(&walk->frames, state.frame);
		struct hw_image *image = hw_frame_image(&state.frame);
		if (!image)
			return HW_UNWIND_NO_RULE;
		const struct hw_rule *rule = hw_image_rule(image, hw_frame_elf_addr(&state.frame),
							   state.frame.after_call);
		if (rule->kind == HW_RULE_NONE)
			return HW_UNWIND_NO_RULE;
		if (rule->kind == HW_RULE_OUTERMOST)
			return HW_UNWIND_COMPLETE;
		struct hw_frame_state caller;
		switch (hw_frame_step(input, &state, rule, &caller)) {
		case HW_STEP_DONE:
			break;
		case HW_STEP_NO_MEMORY:
			return HW_UNWIND_NO_MEMORY;
		case HW_STEP_NO_REGISTER:
			return HW_UNWIND_NO_RULE;
		case HW_STEP_BAD_FRAME:
			return HW_UNWIND_BAD_FRAME;
		}
		state = caller;
	}
	return HW_UNWIND_TOO_DEEP;
}

void hw_unwind(const struct hw_space *space, const struct hw_regs *regs,
	       const struct hw_stack_copy *stack, struct hw_walk *walk)
{
	uint64_t pc = regs->value[HW_REG_PC];
	struct hw_walk_input input = {space, stack, walk};
	struct hw_frame_state state = {
		.regs = *regs,
		.frame = {.runtime_addr = pc, .mapping = hw_space_find(space, pc)},
	};
	walk->frames.count = 0;
	walk->end = follow(&input, state, walk);
}
