#include "runtime/events/calls.h"

#include "runtime/events/annotate.h"
#include "runtime/events/stack.h"

/** A stamp counts in 0.25 to 1 ns, so a thread earns one copy of its stack in 30 to 130 µs. */
enum { COPY_PERIOD = 1 << 17, COPY_BURST = 128 };
/** 0.1 to 0.5 ms, beside which the reading of Python's frames is a small cost. */
enum { LONG_CALL = 1 << 19 };

static bool may_copy_stack(uint64_t now)
{
	static HW_THREAD_LOCAL uint64_t full_at; // When its allowance will be full again.
	if (full_at >= now + (uint64_t)COPY_PERIOD * COPY_BURST)
		return false;
	full_at = (full_at > now ? full_at : now) + COPY_PERIOD;
	return true;
}

/** A fork's child and the threads of a pool have the same tags, and so learn from each other. */
static uint32_t tag_of(const struct hw_call *call, uintptr_t sp, uint32_t python_hash)
{
	enum { SAME_IN_EVERY_THREAD = 0xfff };
	static _Atomic uint64_t program;
	if (!program)
		program = call->ended;
	uint64_t hash = hw_mix(hw_mix(program + hw_unloads, (uintptr_t)call->site),
			       (sp & SAME_IN_EVERY_THREAD) | (uint64_t)python_hash << 32);
	return (uint32_t)(hash >> 32) | 1U << 31;
}

#define RELAXED(field) atomic_load_explicit(&(field), memory_order_relaxed)

/** The stack's number plus 1, or 0. The entries may hold anything, so each slot is checked. */
static uint32_t find_known_stack(struct hw_channel *channel, uint32_t tag, uintptr_t sp)
{
	const volatile uint64_t *words = (const uint64_t *)sp;
	size_t word_count = hw_stack_above(sp) / sizeof(*words);
	for (uint32_t way = 0; way < HW_KNOWN_STACK_WAYS; way++) {
		struct hw_known_stack *known = hw_known_stack_at(channel->known_stacks, tag, way);
		if (RELAXED(known->tag) != tag)
			continue;
		uint32_t stack = RELAXED(known->stack);
		uint64_t check = stack;
		for (size_t i = 0, slot;
		     i < HW_KNOWN_FRAMES && (slot = RELAXED(known->slots[i])) && slot <= word_count;
		     i++)
			check = hw_known_stack_mix(check, words[slot - 1]);
		if (check == RELAXED(known->check))
			return stack + 1;
	}
	return 0;
}

void hw_send_call(enum hw_wire_kind event_kind, const struct hw_call *call,
		  struct hw_call_result result)
{
	struct hw_channel *channel = hw_channel();
	if (!channel)
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	HW_PYTHON_FRAMES(python);
	hw_python_find(&python, regs.sp,
		       call->ended - call->began > LONG_CALL ? HW_NEEDED : HW_IF_AFFORDABLE);
	uint32_t tag = tag_of(call, regs.sp, python.hash),
		 stack = find_known_stack(channel, tag, regs.sp);
	size_t copy_size = !stack && may_copy_stack(call->ended) ? hw_call_size(&regs, &python) : 0;
	struct hw_wire_wait *wait =
		hw_call_event_begin(event_kind, sizeof(*wait) + copy_size, call->ended);
	if (!wait)
		return;
	wait->event.count = result.process;
	wait->began = call->began;
	wait->endpoint = result.endpoint;
	wait->site = (uintptr_t)call->site;
	__builtin_memcpy(wait->call, call->name, sizeof(wait->call));
	wait->tag = tag;
	wait->stack = stack;
	wait->kind = result.kind;
	wait->outcome = result.outcome;
	if (copy_size)
		hw_copy_call((struct hw_wire_call *)(wait + 1), &regs, &python, copy_size);
	hw_event_end(&wait->event);
}
