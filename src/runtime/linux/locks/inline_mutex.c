#include "runtime/linux/locks/inline_mutex.h"

#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/libc.h"

HW_THREAD_LOCAL struct hw_plain_taker hw_plain_taker;
static const char never;
const volatile char *hw_is_single_threaded = &never;
static bool matches_libc;

static bool are_equal(const pthread_mutex_t *a, const pthread_mutex_t *b)
{
	return memcmp(a->__size, b->__size, sizeof(a->__size)) == 0;
}

__attribute__((constructor)) static void compare_with_libc(void)
{
	static struct hw_next real_pthread_mutex_lock = {NULL, "pthread_mutex_lock", "GLIBC_2.2.5"},
			      real_pthread_mutex_unlock = {NULL, "pthread_mutex_unlock",
							   "GLIBC_2.2.5"};
	if (&__libc_single_threaded)
		hw_is_single_threaded = &__libc_single_threaded;
	if (!hw_channel() || hw_counts_holds || !hw_is_libcs(HW_REAL(pthread_mutex_lock)) ||
	    !hw_is_libcs(HW_REAL(pthread_mutex_unlock)))
		return;
	pthread_mutex_t theirs = PTHREAD_MUTEX_INITIALIZER, ours = PTHREAD_MUTEX_INITIALIZER;
	hw_plain_taker.tid = (int)hw_own_tid();
	matches_libc = HW_REAL(pthread_mutex_lock)(&theirs) == 0 && hw_plain_take(&ours) &&
		       are_equal(&theirs, &ours) && HW_REAL(pthread_mutex_unlock)(&theirs) == 0 &&
		       hw_plain_release(&ours) && are_equal(&theirs, &ours);
	hw_plain_taker.tid = 0;
}

void hw_plain_mutex_allow(void)
{
	if (!matches_libc || (hw_plain_taker.tid && hw_plain_taker.pid == *hw_own_pid))
		return;
	uint32_t pid = hw_learn_pid();
	// The child of a vfork must not give its own id to the thread whose memory it shares.
	uint32_t tid = hw_sender.pid == pid ? hw_sender.tid : hw_own_tid();
	if (pid)
		hw_plain_taker = (struct hw_plain_taker){pid, (int)tid};
}
