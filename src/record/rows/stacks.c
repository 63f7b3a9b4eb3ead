#include "record/rows/stacks.h"

uint32_t hw_stacks_push(struct hw_stacks *stacks, uint32_t parent, uint32_t location)
{
	struct hw_result *result = stacks->modules->result;
	uint32_t id = hw_map_number(&stacks->by_parent_and_location, hw_pair(parent, location));
	if (id == result->stacks.count)
		hw_vec_push(&result->stacks, (struct hw_stack_row){parent, location});
	return id;
}

static uint32_t location_of(struct hw_stacks *stacks, struct hw_jit_program *program, uint64_t time,
			    const struct hw_unwound_frame *frame)
{
	const struct hw_mapping *mapping = frame->mapping;
	if (!mapping || !stacks->modules->open.at[mapping->module].is_jit_buffer)
		return hw_modules_location(stacks->modules, mapping, frame->runtime_addr,
					   frame->after_call);
	return hw_jit_location(
		stacks->jit, program, time,
		(struct hw_location_row){frame->runtime_addr, mapping->module, frame->after_call});
}

uint32_t hw_stacks_unwind(struct hw_stacks *stacks, const struct hw_space *space,
			  struct hw_jit_program *program, struct hw_deep_stack *deep,
			  const struct hw_observation *seen)
{
	const struct hw_capture *capture = seen->capture;
	if (!capture || !capture->regs.known)
		return hw_stacks_push(stacks, HW_NONE, HW_NONE);
	uint64_t sp = capture->regs.value[HW_REG_SP];
	struct hw_deep_walk deep_walk = {
		.stack = deep, .space = space, .tid = seen->tid, .time = seen->time, .sp = sp};
	struct hw_stack_copy copy = {sp, capture->stack, capture->size, hw_deep_stack_read,
				     &deep_walk};
	hw_unwind(space, &capture->regs, &copy, &stacks->walk);

	bool complete = stacks->walk.end == HW_UNWIND_COMPLETE;
	uint32_t stack = complete ? HW_NONE : hw_stacks_push(stacks, HW_NONE, HW_NONE);
	for (size_t i = stacks->walk.frames.count; i-- > 0;) {
		const struct hw_unwound_frame *frame = &stacks->walk.frames.at[i];
		stack = hw_stacks_push(stacks, stack,
				       location_of(stacks, program, seen->time, frame));
	}
	return stack;
}

void hw_stacks_deinit(struct hw_stacks *stacks)
{
	hw_map_deinit(&stacks->by_parent_and_location);
	hw_vec_deinit(&stacks->walk.frames);
}
