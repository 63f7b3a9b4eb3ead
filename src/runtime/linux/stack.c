#include "runtime/events/stack.h"

#include "runtime/events/send.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/own_calls.h"

#include <errno.h>
#include <pthread.h>
#include <sys/uio.h>

/** The kernel keeps other mappings at least this far below the main stack. */
enum { STACK_GUARD_GAP = 1 << 20, SMALLEST_PAGE = 4096 };

bool hw_runs_python;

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

/** The bytes from `sp` to the top of the thread's own stack, or 0 if it is not surely there. */
static size_t own_stack_above(uintptr_t sp)
{
	uintptr_t main_end = (uintptr_t)__libc_stack_end;
	if (sp < main_end && main_end - sp < STACK_GUARD_GAP)
		return main_end - sp;
	return sp >= bounds.low && sp < bounds.high ? bounds.high - sp : 0;
}

size_t hw_stack_above(uintptr_t sp)
{
	size_t size = own_stack_above(sp);
	return size ? size : SMALLEST_PAGE - sp % SMALLEST_PAGE;
}

static size_t copy_safely(void *to, uintptr_t sp, size_t room)
{
	size_t size = own_stack_above(sp);
	struct iovec local = {to, size && size < room ? size : room},
		     remote = {(void *)sp, local.iov_len};
	long copied = HW_SYSCALL(SYS_process_vm_readv, HW_SYSCALL(SYS_gettid), (long)&local, 1,
				 (long)&remote, 1);
	if (copied >= 0 || copied == -EFAULT || !size)
		return copied > 0 ? (size_t)copied : 0;
	hw_copy_unchecked(to, remote.iov_base, local.iov_len); // A container refuses the safe way.
	return local.iov_len;
}

static size_t copy_python(uint64_t *to, const struct hw_python_frames *python)
{
	size_t size = python->word_count * sizeof(*to);
	if (size)
		hw_copy_unchecked(to, python->words, size);
	return size;
}

size_t hw_copy_interrupted(uint64_t *to, uintptr_t sp, const struct hw_python_frames *python,
			   size_t room)
{
	size_t size = copy_python(to, python);
	return size + copy_safely(to + python->word_count, sp, room - size);
}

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
	size -= sizeof(*to) + copy_python(to->words, python);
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
