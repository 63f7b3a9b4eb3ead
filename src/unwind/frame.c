#include "unwind/frame.h"

#include "unwind/image/image_private.h"

struct step {
	const struct hw_walk_input *input;
	const struct hw_frame_state *state;
	uint64_t cfa;
	enum hw_step failure; ///< Why the last read or evaluation failed.
};

static bool is_copied(const struct hw_stack_copy *stack, uint64_t runtime_addr)
{
	return stack->size >= HW_WORD_SIZE &&
	       runtime_addr - stack->runtime_addr <= stack->size - HW_WORD_SIZE;
}

bool hw_stack_read(const struct hw_walk_input *input, uint64_t runtime_addr, uint64_t *ret)
{
	const struct hw_stack_copy *stack = input->stack;
	if (!is_copied(stack, runtime_addr))
		return stack->read_beyond &&
		       stack->read_beyond(stack->context, input->walk, runtime_addr, ret);
	memcpy(ret, stack->bytes + (runtime_addr - stack->runtime_addr), sizeof(*ret));
	return true;
}

static bool read_word(void *context, uint64_t runtime_addr, uint64_t *ret)
{
	struct step *step = context;
	if (hw_stack_read(step->input, runtime_addr, ret))
		return true;
	step->failure = HW_STEP_NO_MEMORY;
	return false;
}

static bool read_reg(void *context, uint32_t reg, uint64_t *ret)
{
	struct step *step = context;
	const struct hw_frame_state *state = step->state;
	if (reg >= HW_REG_COUNT || !(state->regs.known & 1U << reg)) {
		step->failure = HW_STEP_NO_REGISTER;
		return false;
	}
	*ret = state->regs.value[reg];
	return !(state->in_memory & 1U << reg) || read_word(step, *ret, ret);
}

static bool evaluate(struct step *step, uint32_t id, uint64_t *ret)
{
	const struct hw_image *image = hw_frame_image(&step->state->frame);
	struct hw_bytes bytes = image->tables->expressions.items.at[id];
	struct hw_expression_input input = {read_reg, read_word, step, step->cfa};
	step->failure = HW_STEP_BAD_FRAME;
	return hw_expression_evaluate((const void *)bytes.at,
				      bytes.size / sizeof(struct hw_operation), &input, ret);
}

static bool is_slot(const struct hw_formula *formula)
{
	return formula->kind == HW_FORMULA_AT_CFA || formula->kind == HW_FORMULA_AT_EXPRESSION;
}

static bool read_saved_sp(struct step *step, const struct hw_formula *formula, uint64_t *ret)
{
	uint64_t base, sp;
	if (!read_reg(step, formula->base, &base) ||
	    !read_word(step, base + (uint64_t)(int64_t)formula->offset, &sp))
		return false;
	*ret = sp + HW_WORD_SIZE;
	return true;
}

/** The formula's value or, if it is a slot, its address. */
static inline bool locate(struct step *step, const struct hw_formula *formula, uint64_t *ret)
{
	if (formula->kind == HW_FORMULA_AT_EXPRESSION || formula->kind == HW_FORMULA_EXPRESSION)
		return evaluate(step, (uint32_t)formula->offset, ret);
	if (formula->kind == HW_FORMULA_SAVED_SP)
		return read_saved_sp(step, formula, ret);
	uint64_t base = step->cfa;
	if (formula->kind == HW_FORMULA_REG && !read_reg(step, formula->base, &base))
		return false;
	*ret = base + (uint64_t)(int64_t)formula->offset;
	return true;
}

/** Whether an epilogue has restored the register already, which compilers do not always note. */
static bool was_popped(const struct step *step, const struct hw_rule *rule,
		       const struct hw_formula *formula, uint64_t slot)
{
	if (step->state->frame.after_call || rule->kind != HW_RULE_CALL)
		return false;
	// In a realigned frame, GCC goes on finding slots by a frame pointer that is the caller's.
	if (formula->kind == HW_FORMULA_AT_EXPRESSION && slot >= step->cfa)
		return true;
	// Below SP a popped value stays good, but a copy of the stack seldom has it.
	return slot < step->state->regs.value[HW_REG_SP] && !is_copied(step->input->stack, slot);
}

static bool restore_regs(struct step *step, const struct hw_rule *rule, struct hw_frame_state *ret)
{
	const struct hw_frame_state *state = step->state;
	uint32_t unchanged = rule->unchanged;
	*ret = *state;
	ret->regs.known = ret->in_memory = 0;
	ret->frame.slot = 0;
	hw_regs_set(&ret->regs, HW_REG_SP, step->cfa);
	for (size_t i = 0; i < rule->formula_count; i++) {
		const struct hw_formula *formula = &rule->formulas[i];
		uint64_t value;
		bool found = locate(step, formula, &value);
		if (formula->reg == HW_REG_PC || formula->reg == HW_REG_SP) {
			if (found && is_slot(formula) && formula->reg == HW_REG_PC)
				ret->frame.slot = value;
			if (!found || (is_slot(formula) && !read_word(step, value, &value)))
				return false;
		} else if (!found) {
			continue;
		} else if (is_slot(formula) && was_popped(step, rule, formula, value)) {
			unchanged |= 1U << formula->reg;
			continue;
		} else if (is_slot(formula)) {
			ret->in_memory |= 1U << formula->reg;
		}
		hw_regs_set(&ret->regs, formula->reg, value);
	}
	ret->regs.known |= state->regs.known & unchanged;
	ret->in_memory |= state->in_memory & unchanged;
	return true;
}

enum hw_step hw_frame_step(const struct hw_walk_input *input, const struct hw_frame_state *state,
			   const struct hw_rule *rule, struct hw_frame_state *ret)
{
	struct step step = {.input = input, .state = state, .failure = HW_STEP_BAD_FRAME};
	if (!locate(&step, &rule->cfa, &step.cfa) || !restore_regs(&step, rule, ret))
		return step.failure;

	// Only a signal handler, or code stopped in the midst of longjmp or vfork, can have a
	// caller that is no further up the stack.
	bool is_call = rule->kind == HW_RULE_CALL;
	if (ret->regs.value[HW_REG_SP] <= state->regs.value[HW_REG_SP] &&
	    (is_call ? state->frame.after_call
		     : ret->regs.value[HW_REG_SP] == state->regs.value[HW_REG_SP]))
		return HW_STEP_BAD_FRAME;

	ret->frame.runtime_addr = ret->regs.value[HW_REG_PC];
	ret->frame.after_call = is_call;
	uint64_t inside = ret->frame.runtime_addr - is_call;
	const struct hw_mapping *mapping = state->frame.mapping;
	if (!mapping || inside < mapping->start || inside >= mapping->end)
		ret->frame.mapping = hw_space_find(input->space, inside);
	return ret->frame.mapping ? HW_STEP_DONE : HW_STEP_BAD_FRAME;
}
