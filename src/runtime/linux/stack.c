#include "runtime/events/stack.h"

#include "runtime/events/send.h"
#include "runtime/linux/libc.h"
#include "runtime/linux/own_calls.h"

#include <errno.h>
#include <pthread.h>
#include <sys/uio.h>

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

size_t hw_copy_interrupted(uint64_t *to, uintptr_t sp, const struct hw_python_frames *python,
			   size_t room)
{
	size_t size = hw_copy_python(to, python);
	return size + copy_safely(to + python->word_count, sp, room - size);
}
