#include "runtime/stack.h"

#include "runtime/arch.h"
#include "runtime/send.h"

#include <errno.h>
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
	bool asked;
} bounds;

static void ask_for_bounds(void)
{
	int saved_errno = errno;
	bounds.asked = true;
	pthread_attr_t attributes;
	// For the main thread, libc would open and parse a file.
	if (syscall(SYS_gettid) != getpid() &&
	    pthread_getattr_np(pthread_self(), &attributes) == 0) {
		void *low;
		size_t size;
		if (pthread_attr_getstack(&attributes, &low, &size) == 0) {
			bounds.low = (uintptr_t)low;
			bounds.high = bounds.low + size;
		}
		pthread_attr_destroy(&attributes);
	}
	errno = saved_errno;
}

/** The bytes from `sp` up that are surely mapped. */
static size_t stack_above(uintptr_t sp)
{
	uintptr_t main_end = (uintptr_t)__libc_stack_end;
	if (sp < main_end && main_end - sp < STACK_GUARD_GAP)
		return main_end - sp;
	if (!bounds.asked)
		ask_for_bounds();
	if (sp >= bounds.low && sp < bounds.high)
		return bounds.high - sp;
	return SMALLEST_PAGE - sp % SMALLEST_PAGE; // A coroutine's stack, of unknown extent.
}

void hw_send_own_stack(enum hw_wire_kind kind, uint64_t a)
{
	if (!hw_channel())
		return;
	struct hw_wire_regs regs;
	hw_capture_regs(&regs);
	size_t size = stack_above(regs.sp);
	size_t words = (size < HW_WIRE_MAX_STACK ? size : HW_WIRE_MAX_STACK) / sizeof(uint64_t);
	struct hw_wire_note *note =
		hw_note_begin(kind, a, 0, sizeof(regs) + words * sizeof(uint64_t));
	if (!note)
		return;
	struct hw_wire_call *call = (struct hw_wire_call *)note->bytes;
	call->regs = regs;
	// Not memcpy, which a sanitizer would stop at the red zones between frames.
	const volatile uint64_t *stack = (const volatile uint64_t *)regs.sp;
	for (size_t i = 0; i < words; i++)
		call->stack[i] = stack[i];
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
