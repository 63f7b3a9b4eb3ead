#include "runtime/stack.h"

#include "runtime/send.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/syscall.h>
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

size_t hw_stack_above(uintptr_t sp)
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
