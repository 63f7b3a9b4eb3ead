#include "runtime/events/stack.h"

#include "runtime/events/send.h"

bool hw_runs_python;

size_t hw_call_size(const struct hw_wire_regs *regs, struct hw_python_frames *python)
{
	hw_python_name(python);
	size_t size = hw_stack_above(regs->sp) / sizeof(uint64_t) * sizeof(uint64_t);
	return sizeof(struct hw_wire_call) + python->word_count * sizeof(uint64_t) +
	       (size < HW_WIRE_MAX_STACK ? size : HW_WIRE_MAX_STACK);
}

void hw_copy_call(struct hw_wire_call *to, const struct hw_wire_regs *regs,
		  const struct hw_python_frames *python, size_t size)
{
	to->regs = *regs;
	to->python_words = python->word_count;
	size -= sizeof(*to) + hw_copy_python(to->words, python);
	hw_copy_unchecked(to->words + python->word_count, (const void *)regs->sp, size);
}

void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a, uint64_t b)
{
	if (!hw_channel())
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	HW_PYTHON_FRAMES(python);
	hw_python_find(&python, regs.sp, HW_NEEDED);
	size_t size = hw_call_size(&regs, &python);
	struct hw_wire_note *note = hw_note_begin(kind, a, b, size);
	if (!note)
		return;
	hw_copy_call((struct hw_wire_call *)note->bytes, &regs, &python, size);
	hw_event_end(&note->event);
}
