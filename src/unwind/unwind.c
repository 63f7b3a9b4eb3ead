/*
 * Each frame is left by the best means there is: its CFI; a rule read from its machine code; a
 * frame pointer, in generated code; and last a guess at where its return address lies, which
 * stands only if the whole walk bears it out.
 */
#include "unwind/frame.h"
#include "unwind/image/image_private.h"
#include "unwind/reach.h"
#include "unwind/x86_64/conventions.h"
#include "unwind/x86_64/stubs.h"

enum {
	MAX_NESTED_GUESSES = 8,
	/** For all the guesses of a walk. Looking at a word costs 1. */
	GUESS_BUDGET = 1 << 17,
	FRAME_COST = 4,
	CALL_CHECK_COST = 32,
	/** A chain of stale frames meets the live ones within this many. */
	MAX_CHECKED_CALLS = 64,
};

struct walker {
	struct hw_walk_input input;
	struct hw_walk *walk;
	int guess_depth;
	int64_t budget;
};

static enum hw_unwind_end follow(struct walker *w, const struct hw_frame_state *first);

static const struct hw_rule *cfi_rule_of(const struct hw_unwound_frame *frame)
{
	static const struct hw_rule none;
	struct hw_image *image = hw_frame_image(frame);
	return image ? hw_lookup_cfi_rule(image, hw_frame_elf_addr(frame), frame->after_call)
		     : &none;
}

/** Whether a function could return to this frame. Generated code cannot be checked. */
static bool is_return_site(const struct hw_unwound_frame *frame)
{
	const struct hw_rule *rule = cfi_rule_of(frame);
	return !hw_frame_image(frame) || rule->follows_call || rule->kind == HW_RULE_SIGNAL ||
	       rule->kind == HW_RULE_CONTEXT_END;
}

static enum hw_step checked_step(const struct walker *w, const struct hw_frame_state *state,
				 const struct hw_rule *rule, struct hw_frame_state *ret)
{
	enum hw_step step = hw_frame_step(&w->input, state, rule, ret);
	return step == HW_STEP_DONE && !is_return_site(&ret->frame) ? HW_STEP_BAD_FRAME : step;
}

static enum hw_reach reaches(struct walker *w, const struct hw_unwound_frame *caller,
			     const struct hw_unwound_frame *callee)
{
	w->budget -= CALL_CHECK_COST;
	return hw_call_reaches(w->input.space, caller, callee);
}

/** Whether each call, from frame `first` outward, can lead to the frame inside it. */
static bool calls_agree(struct walker *w, size_t first)
{
	const struct hw_unwound_frame *frames = w->walk->frames.at;
	size_t end = HW_MIN(w->walk->frames.count, first + MAX_CHECKED_CALLS);
	for (size_t i = first; i < end; i++)
		if (reaches(w, &frames[i], &frames[i - 1]) == HW_REACH_NO)
			return false;
	return true;
}

/** Walks on from a caller that is only a guess. The frames stay if the end is complete. */
static enum hw_unwind_end try_caller(struct walker *w, const struct hw_frame_state *caller)
{
	if (w->guess_depth == MAX_NESTED_GUESSES)
		return HW_UNWIND_NO_RULE;
	size_t count = w->walk->frames.count;
	w->guess_depth++;
	enum hw_unwind_end end = follow(w, caller);
	w->guess_depth--;
	w->budget -= (int64_t)(w->walk->frames.count - count) * FRAME_COST;
	if (end == HW_UNWIND_COMPLETE && !calls_agree(w, count + 1))
		end = HW_UNWIND_BAD_FRAME;
	if (end != HW_UNWIND_COMPLETE)
		w->walk->frames.count = count;
	return end;
}

/** Steps as if the return address were in `slot`, which fixes the register that a rule lacks. */
static bool step_by_slot(const struct walker *w, const struct hw_frame_state *state,
			 const struct hw_rule *rule, uint64_t slot, struct hw_frame_state *ret)
{
	struct hw_frame_state supposed = *state;
	if (rule->kind != HW_RULE_CALL) {
		rule = &hw_entry_rule;
		supposed.regs.known = supposed.in_memory = 0;
	}
	// A function that realigns its stack keeps a copy of the return address where a frame
	// pointer would have it, and an expression finds the CFA from there.
	struct hw_formula cfa =
		rule->cfa.kind == HW_FORMULA_REG ? rule->cfa : hw_frame_pointer_rule.cfa;
	hw_regs_set(&supposed.regs, cfa.base, slot + HW_WORD_SIZE - (uint64_t)(int64_t)cfa.offset);
	supposed.in_memory &= ~(1U << cfa.base);
	return checked_step(w, &supposed, rule, ret) == HW_STEP_DONE &&
	       ret->regs.value[HW_REG_SP] > slot;
}

static struct hw_extent function_of(const struct hw_unwound_frame *frame)
{
	return hw_lookup_function(hw_frame_image(frame),
				  hw_frame_elf_addr(frame) - frame->after_call);
}

/** The cold part of a function, and the lazy binder, start with more than a return address. */
static bool is_entered_by_jump(const struct hw_unwound_frame *frame)
{
	struct hw_extent function = function_of(frame);
	const struct hw_rule *first =
		hw_lookup_cfi_rule(hw_frame_image(frame), function.start, false);
	return function.has_cfi && memcmp(&first->cfa, &hw_entry_rule.cfa, sizeof(first->cfa)) != 0;
}

/** Whether the function of the frame at `index` has a frame further out as well. */
static bool recurs(const struct walker *w, size_t index)
{
	const struct hw_unwound_frame *frames = w->walk->frames.at;
	struct hw_image *image = hw_frame_image(&frames[index]);
	struct hw_extent function = function_of(&frames[index]);
	for (size_t i = index + 1; function.has_cfi && i < w->walk->frames.count; i++)
		if (hw_frame_image(&frames[i]) == image &&
		    hw_extent_holds(&function, hw_frame_elf_addr(&frames[i]) - 1))
			return true;
	return false;
}

/** Looks for the frame's return address from `slot` upward, and ends the walk. */
static enum hw_unwind_end scan(struct walker *w, const struct hw_frame_state *state,
			       const struct hw_rule *rule, uint64_t slot)
{
	size_t count = w->walk->frames.count;
	enum hw_reach least = is_entered_by_jump(&state->frame) ? HW_REACH_YES : HW_REACH_MAYBE;
	for (uint64_t word; w->budget-- > 0; slot += HW_WORD_SIZE) {
		if (!hw_stack_read(&w->input, slot, &word))
			break;
		struct hw_frame_state caller;
		if (!hw_space_find(w->input.space, word - 1) ||
		    !step_by_slot(w, state, rule, slot, &caller) ||
		    caller.frame.runtime_addr != word)
			continue;
		enum hw_reach reach = reaches(w, &caller.frame, &state->frame);
		if (reach < least)
			continue;
		enum hw_unwind_end end = try_caller(w, &caller);
		// A function that seems to call itself through a pointer may only have left stale
		// return addresses of its earlier calls. There is no telling, so give up.
		if (end == HW_UNWIND_COMPLETE && reach == HW_REACH_MAYBE && recurs(w, count - 1))
			break;
		if (end == HW_UNWIND_COMPLETE)
			return end;
		// This may be the true caller, though the walk from it fell short. To settle for a
		// less certain one further up would drop frames.
		if (end != HW_UNWIND_BAD_FRAME && reach == HW_REACH_YES)
			least = HW_REACH_YES;
	}
	w->walk->frames.count = count;
	return HW_UNWIND_NO_RULE;
}

/** What the function's prologue says about the frame. */
static struct hw_frame_size frame_size(const struct hw_unwound_frame *frame)
{
	struct hw_extent function = function_of(frame);
	if (!function.has_cfi || is_entered_by_jump(frame))
		return (struct hw_frame_size){.bytes = HW_WORD_SIZE};
	struct hw_frame_size size = hw_lookup_frame_size(hw_frame_image(frame), function.start,
							 hw_frame_elf_addr(frame));
	size.bytes = HW_MAX(size.bytes, HW_WORD_SIZE);
	return size;
}

static uint64_t lowest_return_slot(const struct hw_frame_state *state, struct hw_frame_size size)
{
	return state->regs.value[HW_REG_SP] + size.bytes - HW_WORD_SIZE;
}

/** Makes up for a register that the rule lacks, if the frame has a fixed size. */
static bool step_by_prologue(struct walker *w, const struct hw_frame_state *state,
			     const struct hw_rule *rule, struct hw_frame_state *ret)
{
	struct hw_frame_size size = frame_size(&state->frame);
	return size.exact && step_by_slot(w, state, rule, lowest_return_slot(state, size), ret);
}

/** For code with no CFI, and hand-written code whose CFI leaves out its pushes. */
static bool step_by_code(struct walker *w, const struct hw_frame_state *state,
			 struct hw_frame_state *ret)
{
	const struct hw_unwound_frame *frame = &state->frame;
	const struct hw_rule *rule = hw_lookup_code_rule(
		hw_frame_image(frame), hw_frame_elf_addr(frame), frame->after_call);
	if (rule->kind != HW_RULE_CALL || checked_step(w, state, rule, ret) != HW_STEP_DONE)
		return false;
	// A loop that moves the stack pointer misleads that rule, which may then find a stale
	// frame.
	return !function_of(frame).has_cfi || reaches(w, &ret->frame, frame) != HW_REACH_NO;
}

/** Generated code may be stopped before it has a frame pointer, or be a leaf that needs none. */
static bool leave_frameless(struct walker *w, const struct hw_frame_state *state)
{
	struct hw_frame_state top = *state;
	uint64_t word;
	if (!hw_stack_read(&w->input, top.regs.value[HW_REG_SP], &word))
		return false;
	if (top.regs.known & 1U << HW_REG_FP && word == top.regs.value[HW_REG_FP])
		top.regs.value[HW_REG_SP] += HW_WORD_SIZE; // It has just been pushed.
	struct hw_frame_state caller;
	return hw_frame_step(&w->input, &top, &hw_entry_rule, &caller) == HW_STEP_DONE &&
	       hw_frame_image(&caller.frame) &&
	       reaches(w, &caller.frame, &state->frame) != HW_REACH_NO &&
	       try_caller(w, &caller) == HW_UNWIND_COMPLETE;
}

/** Steps out of generated code. If not, the walk has ended as `end` says. */
static bool leave_generated(struct walker *w, const struct hw_frame_state *state,
			    struct hw_frame_state *ret, enum hw_unwind_end *end)
{
	if (!state->frame.after_call && leave_frameless(w, state)) {
		*end = HW_UNWIND_COMPLETE;
		return false;
	}
	*end = HW_UNWIND_NO_RULE;
	return checked_step(w, state, &hw_frame_pointer_rule, ret) == HW_STEP_DONE &&
	       ret->frame.slot > state->regs.value[HW_REG_SP] &&
	       ret->frame.slot % HW_WORD_SIZE == 0;
}

/** Steps out of the code of an image. If not, the walk has ended as `end` says. */
static bool leave(struct walker *w, const struct hw_frame_state *state, const struct hw_rule *rule,
		  struct hw_frame_state *ret, enum hw_unwind_end *end)
{
	enum hw_step step = HW_STEP_NO_REGISTER;
	// CFI that is right at calls can still be wrong in between.
	if (rule->kind == HW_RULE_CALL && !state->frame.after_call)
		step = checked_step(w, state, rule, ret);
	else if (rule->kind != HW_RULE_NONE)
		step = hw_frame_step(&w->input, state, rule, ret);

	if (step == HW_STEP_DONE)
		return true;
	if (step == HW_STEP_NO_MEMORY) {
		*end = HW_UNWIND_NO_MEMORY;
		return false;
	}
	if (step == HW_STEP_BAD_FRAME) {
		*end = HW_UNWIND_BAD_FRAME;
		return rule->kind == HW_RULE_CALL && step_by_code(w, state, ret);
	}
	bool has_stepped = rule->kind == HW_RULE_NONE ? step_by_code(w, state, ret)
						      : step_by_prologue(w, state, rule, ret);
	if (has_stepped && (rule->kind != HW_RULE_NONE || !function_of(&state->frame).has_cfi ||
			    reaches(w, &ret->frame, &state->frame) == HW_REACH_YES))
		return true;
	// A stale call through a pointer seems to reach anything, so that step is only a guess.
	if (has_stepped && (*end = try_caller(w, ret)) == HW_UNWIND_COMPLETE)
		return false;
	*end = scan(w, state, rule, lowest_return_slot(state, frame_size(&state->frame)));
	return false;
}

static enum hw_unwind_end follow(struct walker *w, const struct hw_frame_state *first)
{
	struct hw_frame_state states[2] = {*first};
	for (size_t turn = 0;; turn ^= 1) {
		const struct hw_frame_state *state = &states[turn];
		struct hw_frame_state *caller = &states[turn ^ 1];
		const struct hw_rule *rule = cfi_rule_of(&state->frame);
		if (rule->kind == HW_RULE_CONTEXT_END)
			return HW_UNWIND_COMPLETE;
		if (w->walk->frames.count == HW_MAX_FRAMES)
			return HW_UNWIND_TOO_DEEP;
		hw_vec_push(&w->walk->frames, state->frame);
		if (rule->kind == HW_RULE_OUTERMOST ||
		    (rule->follows_clone && hw_stub_is_clone_child(&state->regs)))
			return HW_UNWIND_COMPLETE;
		enum hw_unwind_end end;
		if (hw_frame_image(&state->frame) ? !leave(w, state, rule, caller, &end)
						  : !leave_generated(w, state, caller, &end))
			return end;
	}
}

void hw_unwind(const struct hw_space *space, const struct hw_regs *regs,
	       const struct hw_stack_copy *stack, struct hw_walk *walk)
{
	uint64_t pc = regs->value[HW_REG_PC];
	struct walker w = {.input = {space, stack, walk}, .walk = walk, .budget = GUESS_BUDGET};
	struct hw_frame_state state = {
		.regs = *regs,
		.frame = {.runtime_addr = pc, .mapping = hw_space_find(space, pc)},
	};
	walk->frames.count = 0;
	walk->end = follow(&w, &state);
}
