#include "runtime/stack.h"

#include "runtime/arch.h"
#include "runtime/send.h"

#include <pthread.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

extern void *__libc_stack_end; // NOLINT(bugprone-reserved-identifier): glibc's name.

/** The kernel keeps other mappings at least this far below the main stack. */
enum { STACK_GUARD_GAP = 1 << 20, SMALLEST_PAGE = 4096 };

static HW_THREAD_LOCAL struct {
	uintptr_t low, high;
} bounds;

void hw_note_own_stack(size_t size)
{
	// Asking libc would allocate. It keeps a thread's descriptor at the top of its stack.
	enum { LARGEST_DESCRIPTOR = 2 * SMALLEST_PAGE };
	uintptr_t top = pthread_self(), here = (uintptr_t)__builtin_frame_address(0);
	if (here < top && top - here + LARGEST_DESCRIPTOR < size) {
		bounds.low = top + LARGEST_DESCRIPTOR - size;
		bounds.high = here + SMALLEST_PAGE < top ? here + SMALLEST_PAGE : top;
	}
}

/** The bytes from `sp` up that are surely mapped. */
static size_t stack_above(uintptr_t sp)
{
	uintptr_t main_end = (uintptr_t)__libc_stack_end;
	if (sp < main_end && main_end - sp < STACK_GUARD_GAP)
		return main_end - sp;
	if (sp >= bounds.low && sp < bounds.high)
		return bounds.high - sp;
	return SMALLEST_PAGE - sp % SMALLEST_PAGE; // A coroutine's stack, of unknown extent.
}

size_t hw_call_size(const struct hw_wire_regs *regs)
{
	size_t size = stack_above(regs->sp) / sizeof(uint64_t) * sizeof(uint64_t);
	return sizeof(*regs) + (size < HW_WIRE_MAX_STACK ? size : HW_WIRE_MAX_STACK);
}

void hw_copy_call(struct hw_wire_call *to, const struct hw_wire_regs *regs, size_t size)
{
	to->regs = *regs;
	hw_copy_unchecked(to->stack, (const void *)regs->sp, size - sizeof(*regs));
}

void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a)
{
	if (!hw_channel())
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	size_t size = hw_call_size(&regs);
	struct hw_wire_note *note = hw_note_begin(kind, a, 0, size);
	if (!note)
		return;
	hw_copy_call((struct hw_wire_call *)note->bytes, &regs, size);
	hw_event_end(&note->event);
}

void hw_send_interrupted_stack(enum hw_wire_kind kind, uint64_t a, uint64_t b,
			       const struct hw_wire_regs *regs)
{
	struct hw_wire_note *note = hw_note_begin(kind, a, b, sizeof(*regs) + HW_WIRE_MAX_STACK);
	if (!note)
		return;
	struct hw_wire_call *call = (struct hw_wire_call *)note->bytes;
	call->regs = *regs;
	struct iovec to = {call->stack, HW_WIRE_MAX_STACK},
		     from = {(void *)regs->sp, HW_WIRE_MAX_STACK};
	long copied = syscall(SYS_process_vm_readv, getpid(), &to, 1, &from, 1, 0);
	note->event.count = (uint32_t)(sizeof(*regs) + (copied > 0 ? (size_t)copied : 0));
	hw_event_end(&note->event);
}
