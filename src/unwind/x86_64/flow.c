#include "unwind/x86_64/flow.h"

#include "base/map.h"
#include "unwind/x86_64/conventions.h"
#include "unwind/x86_64/stubs.h"

enum {
	MAX_STEPS_TO_RETURN = 8192,
	MAX_STEPS_FROM_START = 65536,
	MAX_SAVES = 8,
	MAX_OFFSET = 1 << 29, ///< Sums of two or three still fit 32 bits.
};

enum value_kind {
	UNKNOWN,
	EXACT,	 ///< base + offset
	AT_MOST, ///< No more than that.
	LOADED,	 ///< *(base + offset)
};

/** In terms of the registers and memory at the start of the run. */
struct value {
	uint8_t kind, base;
	int32_t offset;
};

/** One way through the code. */
struct path {
	uint64_t elf_addr;
	uint32_t callee_saved, tracked;	     ///< A bit for each register.
	struct value regs[HW_REG_COUNT + 1]; ///< HW_NO_REG is always unknown.
	struct save {
		struct value slot, value;
	} saves[MAX_SAVES];
	size_t save_count;
	struct value sp_at_call; ///< At the latest call, if there was one.
};

typedef HW_VEC(struct path) paths;

static struct path path_from(const struct hw_code *code, uint64_t elf_addr)
{
	struct path path = {.elf_addr = elf_addr, .callee_saved = hw_code_callee_saved(code)};
	// Assembly for Windows often has no unwind codes, and keeps its first SP in any register.
	path.tracked = hw_binary_is_pe(code->binary) ? (1U << HW_REG_PC) - 1
						     : path.callee_saved | 1U << HW_REG_SP;
	for (unsigned reg = 0; reg < HW_REG_COUNT; reg++)
		if (path.tracked & 1U << reg)
			path.regs[reg] = (struct value){EXACT, (uint8_t)reg, 0};
	return path;
}

static bool equal(struct value a, struct value b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static struct value plus(struct value value, int64_t amount)
{
	int64_t offset = value.offset + amount;
	if (value.kind == UNKNOWN || (value.kind == LOADED && amount != 0) ||
	    llabs(offset) > MAX_OFFSET)
		return (struct value){0};
	value.offset = (int32_t)offset;
	return value;
}

static void assign(struct path *path, uint8_t reg, struct value value)
{
	if (path->tracked & 1U << reg)
		path->regs[reg] = value;
}

static void forget(struct path *path, uint32_t regs)
{
	for (; regs; regs &= regs - 1)
		path->regs[__builtin_ctz(regs)] = (struct value){0};
}

static struct value load(const struct path *path, struct value slot)
{
	if (slot.kind != EXACT)
		return (struct value){0};
	for (size_t i = 0; i < path->save_count; i++)
		if (equal(path->saves[i].slot, slot))
			return path->saves[i].value;
	// What lies below the first SP was written on the way, by a store that was not followed.
	if (slot.base == HW_REG_SP && slot.offset < 0)
		return (struct value){0};
	return (struct value){LOADED, slot.base, slot.offset};
}

static void store(struct path *path, struct value slot, struct value value)
{
	size_t i = 0;
	while (i < path->save_count && !equal(path->saves[i].slot, slot))
		i++;
	if (i == path->save_count &&
	    (slot.kind != EXACT || value.kind == UNKNOWN || i == MAX_SAVES))
		return;
	path->saves[i] = (struct save){slot, value};
	path->save_count = HW_MAX(path->save_count, i + 1);
}

static void pop(struct path *path, uint8_t reg)
{
	struct value value = load(path, path->regs[HW_REG_SP]);
	path->regs[HW_REG_SP] = plus(path->regs[HW_REG_SP], HW_WORD_SIZE);
	assign(path, reg, value);
}

/** Applies an instruction to the registers, and moves on to the one that follows it. */
static void execute(struct path *path, const struct hw_insn *insn)
{
	struct value *sp = &path->regs[HW_REG_SP];
	struct value from = path->regs[insn->from];
	path->elf_addr += insn->size;
	switch (insn->kind) {
	case HW_INSN_MOVE:
		assign(path, insn->to, plus(from, insn->offset));
		break;
	case HW_INSN_LOAD:
		assign(path, insn->to, load(path, plus(from, insn->offset)));
		break;
	case HW_INSN_STORE:
		store(path, plus(path->regs[insn->to], insn->offset), from);
		break;
	case HW_INSN_PUSH:
		*sp = plus(*sp, -HW_WORD_SIZE);
		store(path, *sp, from);
		break;
	case HW_INSN_POP:
		pop(path, insn->to);
		break;
	case HW_INSN_LEAVE:
		*sp = path->regs[HW_REG_FP];
		pop(path, HW_REG_FP);
		break;
	case HW_INSN_GROW:
		sp->kind = sp->kind == EXACT || sp->kind == AT_MOST ? AT_MOST : UNKNOWN;
		break;
	case HW_INSN_CALL:
		path->sp_at_call = *sp;
		forget(path, path->tracked & ~path->callee_saved & ~(1U << HW_REG_SP));
		break;
	case HW_INSN_OTHER:
		forget(path, insn->written);
		break;
	default:
		break;
	}
}

/** The rule that a path gives, if it returns with `pushed` bytes above its return address. */
static bool rule_at_return(const struct path *path, int32_t pushed, struct hw_rule *ret)
{
	struct value sp = path->regs[HW_REG_SP], cfa = plus(sp, pushed + HW_WORD_SIZE);
	// A function that realigns its stack may keep SP in its frame. The other registers are
	// lost.
	if (sp.kind == LOADED && !pushed && (sp.base == HW_REG_SP || sp.base == HW_REG_FP)) {
		*ret = hw_entry_rule;
		ret->cfa = (struct hw_formula){HW_FORMULA_SAVED_SP, 0, sp.base, sp.offset};
		ret->unchanged = 0;
		return true;
	}
	if (cfa.kind != EXACT || (cfa.base == HW_REG_SP && cfa.offset <= 0))
		return false;
	// A call at a misaligned SP gives away a path that ran past a call which never returns, and
	// on into the next function.
	struct value at_call = path->sp_at_call;
	if (at_call.kind == EXACT && at_call.base == cfa.base &&
	    (cfa.offset - at_call.offset) % HW_STACK_ALIGNMENT != 0)
		return false;

	ret->kind = HW_RULE_CALL;
	ret->cfa =
		(struct hw_formula){.kind = HW_FORMULA_REG, .base = cfa.base, .offset = cfa.offset};
	hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, HW_REG_PC, 0, -HW_WORD_SIZE});
	for (uint32_t left = path->callee_saved; left; left &= left - 1) {
		uint8_t reg = (uint8_t)__builtin_ctz(left);
		struct value value = path->regs[reg];
		if (equal(value, (struct value){EXACT, reg, 0}))
			ret->unchanged |= 1U << reg;
		else if (value.kind == EXACT)
			hw_rule_add(ret, (struct hw_formula){HW_FORMULA_REG, reg, value.base,
							     value.offset});
		else if (value.kind == LOADED && value.base == cfa.base)
			hw_rule_add(ret, (struct hw_formula){HW_FORMULA_AT_CFA, reg, 0,
							     value.offset - cfa.offset});
	}
	return true;
}

struct search {
	struct hw_code *code;
	const struct hw_extent *function;
	paths certain;	///< Still to be followed, the newest first.
	paths doubtful; ///< These assume something, so they come after, the oldest first.
	struct hw_map visited;
};

/** Follows a direct jump. True if it is a tail call that gives the rule. */
static bool take_jump(struct search *search, struct path path, uint64_t target, struct hw_rule *ret)
{
	if (!hw_extent_holds(search->function, target))
		return rule_at_return(&path, 0, ret);
	path.elf_addr = target;
	hw_vec_push(&search->certain, path);
	return false;
}

/** Follows a path for as long as it runs straight. True if it gives the rule. */
static bool run_to_return(struct search *search, struct path path, struct hw_rule *ret)
{
	struct hw_insn insn;
	while (search->visited.count < MAX_STEPS_TO_RETURN &&
	       hw_extent_holds(search->function, path.elf_addr)) {
		uint64_t at = path.elf_addr;
		uint32_t *visited = hw_map_at(&search->visited, at);
		if (*visited != HW_NONE)
			return false;
		*visited = 0;
		if (!hw_code_decode(search->code, at, &insn) || insn.kind == HW_INSN_TRAP)
			return false;
		execute(&path, &insn);
		if (insn.kind == HW_INSN_RETURN)
			return rule_at_return(&path, 0, ret);
		if (insn.kind == HW_INSN_JUMP && insn.target.kind == HW_TARGET_DIRECT)
			return take_jump(search, path, insn.target.elf_addr, ret);
		if (insn.kind == HW_INSN_JUMP && insn.target.kind == HW_TARGET_POINTER)
			return rule_at_return(
				&path, hw_stub_binder_arguments(search->code, at, &insn), ret);
		// A call may not return. What follows a computed jump is usually one of its
		// targets.
		if (insn.kind == HW_INSN_CALL || insn.kind == HW_INSN_JUMP) {
			hw_vec_push(&search->doubtful, path);
			return false;
		}
		// A branch that leaves the function may go to its cold part, with the frame in
		// place.
		if (insn.kind == HW_INSN_BRANCH &&
		    hw_extent_holds(search->function, insn.target.elf_addr))
			take_jump(search, path, insn.target.elf_addr, ret);
	}
	return false;
}

void hw_flow_rule(struct hw_code *code, const struct hw_extent *function, uint64_t elf_addr,
		  bool after_call, struct hw_rule *ret)
{
	*ret = (struct hw_rule){0};
	struct search search = {.code = code, .function = function};
	struct path path = path_from(code, elf_addr);
	if (after_call)
		path.sp_at_call = path.regs[HW_REG_SP];
	size_t next_doubtful = 0;
	while (!run_to_return(&search, path, ret)) {
		if (search.certain.count > 0)
			path = search.certain.at[--search.certain.count];
		else if (next_doubtful < search.doubtful.count)
			path = search.doubtful.at[next_doubtful++];
		else
			break;
	}
	hw_vec_deinit(&search.certain);
	hw_vec_deinit(&search.doubtful);
	hw_map_deinit(&search.visited);
}

/** What is known about SP at each instruction, over all the paths from the function's start. */
struct survey {
	struct hw_code *code;
	const struct hw_extent *function;
	paths pending;
	struct hw_map ids;
	HW_VEC(struct value) sp; ///< By id.
	size_t steps;
	bool partial; ///< A jump led to unknown addresses.
};

/** Widens the path's SP to cover earlier arrivals. False if it brings nothing new. */
static bool merge(struct survey *survey, struct path *path)
{
	struct value *sp = &path->regs[HW_REG_SP];
	if (sp->kind == UNKNOWN || sp->kind == LOADED || sp->base != HW_REG_SP || sp->offset > 0)
		*sp = (struct value){AT_MOST, HW_REG_SP, 0};
	uint32_t id = hw_map_number(&survey->ids, path->elf_addr);
	if (id == survey->sp.count) {
		hw_vec_push(&survey->sp, *sp);
		return true;
	}
	struct value before = survey->sp.at[id];
	if (!equal(before, *sp))
		*sp = (struct value){AT_MOST, HW_REG_SP, HW_MAX(before.offset, sp->offset)};
	survey->sp.at[id] = *sp;
	return !equal(before, *sp);
}

static void run_onward(struct survey *survey, struct path path)
{
	struct hw_insn insn;
	while (++survey->steps < MAX_STEPS_FROM_START && merge(survey, &path) &&
	       hw_extent_holds(survey->function, path.elf_addr) &&
	       hw_code_decode(survey->code, path.elf_addr, &insn)) {
		execute(&path, &insn);
		bool is_lost = insn.kind == HW_INSN_JUMP && insn.target.kind != HW_TARGET_DIRECT;
		survey->partial |= is_lost;
		if (is_lost || insn.kind == HW_INSN_RETURN || insn.kind == HW_INSN_TRAP)
			return;
		if (insn.kind == HW_INSN_BRANCH)
			hw_vec_push(&survey->pending, path);
		if (insn.kind == HW_INSN_BRANCH || insn.kind == HW_INSN_JUMP)
			path.elf_addr = insn.target.elf_addr;
	}
}

struct hw_frame_size hw_flow_frame_size(struct hw_code *code, const struct hw_extent *function,
					uint64_t entry, uint64_t elf_addr)
{
	struct survey survey = {.code = code, .function = function};
	run_onward(&survey, path_from(code, entry));
	while (survey.pending.count > 0)
		run_onward(&survey, survey.pending.at[--survey.pending.count]);

	struct hw_frame_size size = {.bytes = HW_WORD_SIZE};
	uint32_t id = hw_map_get(&survey.ids, elf_addr);
	bool finished = survey.steps < MAX_STEPS_FROM_START;
	if (finished && id == HW_NONE && !survey.partial) {
		size.bytes = 0;
	} else if (finished && id != HW_NONE) {
		size.bytes += (uint32_t)-survey.sp.at[id].offset;
		size.exact = survey.sp.at[id].kind == EXACT;
	}
	hw_vec_deinit(&survey.pending);
	hw_vec_deinit(&survey.sp);
	hw_map_deinit(&survey.ids);
	return size;
}
