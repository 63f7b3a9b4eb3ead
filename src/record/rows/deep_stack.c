#include "record/rows/deep_stack.h"

#include "base/clock.h"
#include "unwind/reach.h"

enum { FIRST_DEPTH = 128 << 10, MAX_DEPTH = 16 << 20 };

static bool read_word(const struct hw_snapshot *snapshot, uint64_t runtime_addr, uint64_t *ret)
{
	uint64_t offset = runtime_addr - snapshot->runtime_addr;
	if (!snapshot->bytes.at || offset >= snapshot->bytes.count ||
	    snapshot->bytes.count - offset < sizeof(*ret))
		return false;
	memcpy(ret, snapshot->bytes.at + offset, sizeof(*ret));
	return true;
}

static bool agrees(const struct hw_snapshot *snapshot, const struct hw_unwound_frame *frame)
{
	uint64_t word;
	return read_word(snapshot, frame->slot, &word) && word == frame->runtime_addr;
}

/** Whether the word at `slot` returns from a call of the function that `leaf` is in. */
static bool leads_to(const struct hw_deep_walk *deep, const struct hw_snapshot *snapshot,
		     uint64_t slot, const struct hw_unwound_frame *leaf)
{
	struct hw_unwound_frame caller = {.slot = slot, .after_call = true};
	if (!read_word(snapshot, slot, &caller.runtime_addr) ||
	    !(caller.mapping = hw_space_find(deep->space, caller.runtime_addr - 1)))
		return false;
	enum hw_reach reach = hw_call_reaches(deep->space, &caller, leaf);
	// A call through a pointer may lead anywhere, so it must have stayed put.
	return reach == HW_REACH_YES ||
	       (reach == HW_REACH_MAYBE && agrees(&deep->stack->older, &caller) &&
		agrees(&deep->stack->newer, &caller));
}

static void take_snapshot(struct hw_deep_walk *deep)
{
	struct hw_deep_stack *stack = deep->stack;
	struct hw_snapshot taken = {.time = hw_now_ns(), .runtime_addr = deep->sp};
	hw_vec_reserve(&taken.bytes, stack->depth);
	taken.bytes.count =
		deep->target->read_memory(deep->tid, deep->sp, taken.bytes.at, stack->depth);
	if (!taken.bytes.count) { // The thread has ended, and the old ones are all there is.
		hw_vec_deinit(&taken.bytes);
		return;
	}
	hw_vec_deinit(&stack->older.bytes);
	stack->older = stack->newer;
	stack->newer = taken;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static bool serves(const struct hw_deep_walk *deep, const struct hw_snapshot *snapshot,
		   const struct hw_unwound_frame *outermost, uint64_t wanted)
{
	uint64_t word;
	if (!outermost->slot)
		return leads_to(deep, snapshot, wanted, outermost);
	return agrees(snapshot, outermost) && read_word(snapshot, wanted, &word);
}

static struct hw_snapshot *choose(struct hw_deep_walk *deep, const struct hw_walk *walk,
				  uint64_t wanted)
{
	struct hw_deep_stack *stack = deep->stack;
	if (!walk->frames.count)
		return NULL;
	const struct hw_unwound_frame *outermost = hw_vec_last(&walk->frames);
	if (stack->newer.time < deep->time ||
	    (outermost->slot ? outermost->slot : wanted) < stack->newer.runtime_addr)
		take_snapshot(deep);
	bool older = serves(deep, &stack->older, outermost, wanted);
	bool newer = serves(deep, &stack->newer, outermost, wanted);
	if (older && newer)
		older = distance(stack->older.time, deep->time) <
			distance(stack->newer.time, deep->time);
	return older ? &stack->older : newer ? &stack->newer : NULL;
}

bool hw_deep_stack_read(void *context, const struct hw_walk *walk, uint64_t runtime_addr,
			uint64_t *ret)
{
	struct hw_deep_walk *deep = context;
	struct hw_deep_stack *stack = deep->stack;
	uint64_t depth = runtime_addr - deep->sp;
	if (depth >= MAX_DEPTH / 2)
		return false;
	if (deep->chosen && read_word(deep->chosen, runtime_addr, ret))
		return true;
	if (2 * depth > stack->depth) {
		stack->depth = HW_MAX(HW_MIN(4 * depth, MAX_DEPTH), FIRST_DEPTH);
		take_snapshot(deep);
	}
	deep->chosen = choose(deep, walk, runtime_addr);
	return deep->chosen && read_word(deep->chosen, runtime_addr, ret);
}

void hw_deep_stack_deinit(struct hw_deep_stack *stack)
{
	hw_vec_deinit(&stack->older.bytes);
	hw_vec_deinit(&stack->newer.bytes);
	*stack = (struct hw_deep_stack){0};
}
