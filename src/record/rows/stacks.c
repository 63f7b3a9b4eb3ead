#include "record/rows/stacks.h"

#include "wire/python.h"

static uint32_t add(struct hw_stacks *stacks, uint64_t key, struct hw_stack_row row)
{
	struct hw_result *result = stacks->modules->result;
	uint32_t *id = hw_map_at(&stacks->by_parent_and_location, key);
	if (*id == HW_NONE) {
		*id = (uint32_t)result->stacks.count;
		hw_vec_push(&result->stacks, row);
	}
	return *id;
}

uint32_t hw_stacks_push(struct hw_stacks *stacks, uint32_t parent, uint32_t location)
{
	return add(stacks, hw_pair(parent, location), (struct hw_stack_row){parent, location});
}

uint32_t hw_stacks_cut(struct hw_stacks *stacks, enum hw_cut_reason reason)
{
	struct hw_result *result = stacks->modules->result;
	size_t count = result->stacks.count;
	// No frame lacks a location, so none has this key.
	uint32_t id =
		add(stacks, hw_pair(reason, HW_NONE), (struct hw_stack_row){HW_NONE, HW_NONE});
	if (id == count && reason != HW_CUT_UNKNOWN)
		hw_result_set_number(result, HW_FACT_CUT_REASON, hw_pair(id, reason));
	return id;
}

/** What the walk's outermost frame hangs from. */
static uint32_t root_of_walk(struct hw_stacks *stacks)
{
	switch (stacks->walk.end) {
	case HW_UNWIND_NO_MEMORY:
		return hw_stacks_cut(stacks, HW_CUT_NO_MEMORY);
	case HW_UNWIND_NO_RULE:
		return hw_stacks_cut(stacks, HW_CUT_NO_RULE);
	case HW_UNWIND_BAD_FRAME:
		return hw_stacks_cut(stacks, HW_CUT_BAD_FRAME);
	case HW_UNWIND_TOO_DEEP:
		return hw_stacks_cut(stacks, HW_CUT_TOO_DEEP);
	case HW_UNWIND_COMPLETE:
		break;
	}
	return HW_NONE;
}

static uint32_t location_of(struct hw_stacks *stacks, struct hw_jit_program *program, uint64_t time,
			    const struct hw_unwound_frame *frame)
{
	const struct hw_mapping *mapping = frame->mapping;
	if (!mapping || !stacks->modules->open.at[mapping->module].is_jit_buffer)
		return hw_modules_location(stacks->modules, mapping, frame->runtime_addr,
					   frame->after_call);
	return hw_jit_location(stacks->jit, program, time,
			       (struct hw_location_row){frame->runtime_addr, mapping->module,
							frame->after_call, 0});
}

bool hw_stacks_walk(struct hw_stacks *stacks, const struct hw_space *space,
		    struct hw_deep_stack *deep, const struct hw_observation *seen)
{
	const struct hw_capture *capture = seen->capture;
	if (!capture || !capture->regs.known)
		return false;
	uint64_t sp = capture->regs.value[HW_REG_SP];
	struct hw_deep_walk deep_walk = {.stack = deep,
					 .target = stacks->modules->target,
					 .space = space,
					 .tid = seen->tid,
					 .time = seen->time,
					 .sp = sp};
	struct hw_stack_copy copy = {sp, capture->stack, capture->size, hw_deep_stack_read,
				     &deep_walk};
	hw_unwind(space, &capture->regs, &copy, &stacks->walk);
	if (capture->is_in_call && stacks->walk.frames.count)
		stacks->walk.frames.at->after_call = true;
	return true;
}

/** The index of the native frame that holds an address on the stack; the last, if none is seen to.
 */
static size_t frame_around(const struct hw_walk *walk, uint64_t address)
{
	size_t index = 0;
	while (index + 1 < walk->frames.count && walk->frames.at[index + 1].slot <= address)
		index++;
	return index;
}

/** Each run of Python frames goes just outside the native frame of the evaluator that runs it. */
uint32_t hw_stacks_store(struct hw_stacks *stacks, struct hw_jit_program *program, uint64_t time,
			 struct hw_python_words python)
{
	const struct hw_walk *walk = &stacks->walk;
	for (size_t i = 0; i < python.count; i++)
		if (python.at[i] & HW_IS_PYTHON_FRAME &&
		    !hw_python_rows_know(&stacks->python, hw_python_key_in(python.at[i])))
			python.count = 0;
	uint32_t stack = root_of_walk(stacks);
	size_t left = walk->frames.count;
	if (python.count > 1 && python.at[python.count - 1] == HW_PYTHON_CUT) {
		python.count--;
		left = frame_around(walk, python.at[python.count - 1]) + 1;
		stack = hw_stacks_cut(stacks, HW_CUT_TOO_DEEP);
	} else if (python.count && stack == HW_NONE &&
		   frame_around(walk, python.at[python.count - 1]) + 1 == left) {
		stack = hw_stacks_cut(stacks, HW_CUT_UNKNOWN); // This stack is a coroutine's.
	}
	for (size_t word = python.count + 1; word-- > 0;) {
		if (word && python.at[word - 1] & HW_IS_PYTHON_FRAME) {
			stack = hw_stacks_push(
				stacks, stack,
				hw_python_location(&stacks->python, python.at[word - 1]));
			continue;
		}
		size_t inner = word ? frame_around(walk, python.at[word - 1]) + 1 : 0;
		for (; left > inner; left--)
			stack = hw_stacks_push(
				stacks, stack,
				location_of(stacks, program, time, &walk->frames.at[left - 1]));
	}
	return stack;
}

uint32_t hw_stacks_unwind(struct hw_stacks *stacks, const struct hw_space *space,
			  struct hw_jit_program *program, struct hw_deep_stack *deep,
			  const struct hw_observation *seen)
{
	return hw_stacks_walk(stacks, space, deep, seen)
		       ? hw_stacks_store(stacks, program, seen->time, seen->capture->python)
		       : hw_stacks_cut(stacks, HW_CUT_UNKNOWN);
}

void hw_stacks_deinit(struct hw_stacks *stacks)
{
	hw_map_deinit(&stacks->by_parent_and_location);
	hw_vec_deinit(&stacks->walk.frames);
	hw_python_rows_deinit(&stacks->python);
}
