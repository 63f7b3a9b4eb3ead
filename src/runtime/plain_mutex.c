#include "runtime/plain_mutex.h"

#include "runtime/loaded.h"
#include "runtime/next.h"

#include <gnu/libc-version.h>
#include <sys/syscall.h>
#include <unistd.h>

HW_THREAD_LOCAL struct hw_plain_taker hw_plain_taker;
static const char never;
const volatile char *hw_is_single_threaded = &never;
static bool matches_libc;

static bool is_libcs(const void *function)
{
	struct hw_module libc;
	return hw_module_at(gnu_get_libc_version(), &libc) && hw_module_holds(&libc, function);
}

static bool are_equal(const pthread_mutex_t *a, const pthread_mutex_t *b)
{
	return memcmp(a->__size, b->__size, sizeof(a->__size)) == 0;
}

__attribute__((constructor)) static void compare_with_libc(void)
{
	static void *_Atomic real_pthread_mutex_lock, *_Atomic real_pthread_mutex_unlock;
	if (&__libc_single_threaded)
		hw_is_single_threaded = &__libc_single_threaded;
	if (!hw_channel() || hw_counts_holds || !is_libcs(HW_REAL(pthread_mutex_lock)) ||
	    !is_libcs(HW_REAL(pthread_mutex_unlock)))
		return;
	pthread_mutex_t theirs = PTHREAD_MUTEX_INITIALIZER, ours = PTHREAD_MUTEX_INITIALIZER;
	hw_plain_taker.tid = (int)syscall(SYS_gettid);
	matches_libc = HW_REAL(pthread_mutex_lock)(&theirs) == 0 && hw_plain_take(&ours) &&
		       are_equal(&theirs, &ours) && HW_REAL(pthread_mutex_unlock)(&theirs) == 0 &&
		       hw_plain_release(&ours) && are_equal(&theirs, &ours);
	hw_plain_taker.tid = 0;
}

void hw_plain_mutex_allow(void)
{
	if (!matches_libc || (hw_plain_taker.tid && hw_plain_taker.pid == *hw_own_pid))
		return;
	if (!*hw_own_pid)
		*hw_own_pid = (uint32_t)syscall(SYS_getpid);
	// A seccomp filter may forbid asking again.
	int tid = hw_sender.pid == *hw_own_pid ? (int)hw_sender.tid : (int)syscall(SYS_gettid);
	hw_plain_taker = (struct hw_plain_taker){*hw_own_pid, tid};
}
