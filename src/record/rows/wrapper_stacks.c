#include "record/rows/wrapper_stacks.h"

#include "record/observe/cpu.h"
#include "unwind/reach.h"

static uint32_t add_frame(struct hw_stacks *stacks, const struct hw_space *space, uint32_t parent,
			  uint64_t runtime_addr, bool after_call)
{
	return hw_stacks_push(stacks, parent,
			      hw_modules_locate(stacks->modules, space, runtime_addr, after_call));
}

uint32_t hw_site_alone(struct hw_stacks *stacks, const struct hw_sync_sender *sender, uint64_t site)
{
	return add_frame(stacks, sender->space, hw_stacks_cut(stacks, HW_CUT_UNKNOWN), site, true);
}

static bool is_ours(const struct hw_result *result, uint32_t stack)
{
	uint32_t location = stack == HW_NONE ? HW_NONE : result->stacks.at[stack].location;
	return location != HW_NONE &&
	       result->modules.at[result->locations.at[location].module].kind == HW_MODULE_RUNTIME;
}

/** Puts back the frame of a function that ended by jumping to the wrapper. */
static uint32_t add_tail_caller(struct hw_stacks *stacks, const struct hw_space *space,
				uint32_t stack, const struct hw_wrapped_call *call)
{
	struct hw_unwound_frame caller = {call->site, .mapping = hw_space_find(space, call->site),
					  .after_call = true};
	struct hw_unwound_frame taker = {call->taken_at,
					 .mapping = hw_space_find(space, call->taken_at),
					 .after_call = true};
	if (!caller.mapping)
		return stack;
	if (taker.mapping && hw_call_reaches(space, &caller, &taker) != HW_REACH_NO)
		return add_frame(stacks, space, stack, call->taken_at, true);
	uint64_t entry = hw_call_own_target(&caller);
	return entry ? add_frame(stacks, space, stack, entry, false) : stack;
}

/** The part of the copy's stack that ends in the wrapper, or HW_NONE. */
static uint32_t find_wrapper(struct hw_stacks *stacks, const struct hw_sync_sender *sender,
			     struct hw_observation seen, const struct hw_wrapped_call *call)
{
	HW_AUTO_FREE struct hw_capture *capture =
		hw_realloc(NULL, 1, sizeof(*capture) + call->size);
	hw_regs_from_wire(&call->copy->regs, &capture->regs);
	capture->is_in_call = false;
	capture->size = call->size - sizeof(*call->copy);
	capture->python =
		hw_take_python_words(call->copy->words, call->copy->python_words, &capture->size);
	memcpy(capture->stack, call->copy->words + capture->python.count, capture->size);
	seen.capture = capture;
	uint32_t wrapper =
		hw_stacks_unwind(stacks, sender->space, sender->program, sender->deep, &seen);
	const struct hw_result *result = stacks->modules->result;
	while (is_ours(result, result->stacks.at[wrapper].parent))
		wrapper = result->stacks.at[wrapper].parent;
	// A runtime that calls us back has frames of its own in between.
	uint32_t site = hw_modules_locate(stacks->modules, sender->space, call->site, true);
	for (uint32_t at = wrapper, caller; (caller = result->stacks.at[at].parent) != HW_NONE;
	     at = caller) {
		if (result->stacks.at[caller].location == site) {
			wrapper = at;
			break;
		}
	}
	struct hw_stack_row row = result->stacks.at[wrapper];
	return row.parent == HW_NONE || result->stacks.at[row.parent].location == HW_NONE ||
			       !result->locations.at[row.location].after_call
		       ? HW_NONE
		       : wrapper;
}

uint32_t hw_stack_of_wrapper(struct hw_stacks *stacks, const struct hw_sync_sender *sender,
			     const struct hw_observation *seen, const struct hw_wrapped_call *call)
{
	uint32_t wrapper = call->size < sizeof(*call->copy)
				   ? HW_NONE
				   : find_wrapper(stacks, sender, *seen, call);
	if (wrapper == HW_NONE)
		return add_tail_caller(stacks, sender->space,
				       hw_site_alone(stacks, sender, call->site), call);
	struct hw_stack_row row = stacks->modules->result->stacks.at[wrapper];
	return hw_stacks_push(stacks, add_tail_caller(stacks, sender->space, row.parent, call),
			      row.location);
}
