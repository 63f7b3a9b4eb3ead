/** @file Wraps `syscall`, through which Rust, libstdc++, GLib and Abseil reach their futexes. */
#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/sync.h"

#include <linux/futex.h>
#include <sys/syscall.h>

/** The runtime's own calls come here too, perhaps before its constructors have run. */
__attribute__((used)) static long call_kernel(long number, long a, long b, long c, long d, long e,
					      long f)
{
	long result = hw_raw_syscall(number, a, b, c, d, e, f);
	if (result >= 0 || result < -4095)
		return result;
	errno = (int)-result;
	return -1;
}

HW_HIDDEN __typeof__(call_kernel) *hw_next_syscall = call_kernel;

__attribute__((constructor)) static void find_syscall(void)
{
	static void *_Atomic real_syscall;
	if (hw_find_next(&real_syscall, "syscall"))
		hw_next_syscall = real_syscall;
}

HW_HIDDEN long hw_on_futex(long number, long word, long operation, long value, long timeout,
			   long second_word, long mask)
{
	const struct hw_sync_call *call =
		HW_SYNC_CALL((void *)word, HW_A_FUTEX, !(operation & FUTEX_PRIVATE_FLAG));
	int command = (int)operation & FUTEX_CMD_MASK;
	bool waits =
		command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI;
	if (waits)
		hw_sync_wait(call, NULL, 0);
	else if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET ||
		 command == FUTEX_UNLOCK_PI)
		hw_sync_send((int)value > 1 && command != FUTEX_UNLOCK_PI ? HW_ON_RELEASE_ALL
									  : HW_ON_RELEASE,
			     call, 0);
	long result = hw_next_syscall(number, word, operation, value, timeout, second_word, mask);
	if (waits)
		hw_sync_waited(call, result == 0 || errno == EAGAIN);
	return result;
}

// Any other call must have no frame of ours: it may be vfork, clone or sigreturn.
#define GUARDED(name) HW_ROUTE(name, hw_on_guarded_call)
HW_DEFINE_SYSCALL(HW_ROUTE(SYS_futex, hw_on_futex) GUARDED(SYS_rt_sigaction)
			  GUARDED(SYS_sigaltstack) GUARDED(SYS_seccomp) GUARDED(SYS_prctl),
		  hw_next_syscall);
