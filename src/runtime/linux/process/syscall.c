/** @file Wraps `syscall`, and leads the calls that we follow to the code that follows them. */
#include "runtime/linux/calls/closing.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/interpose/next_syscall.h"
#include "runtime/linux/process/sandbox.h"
#include "runtime/linux/signals/announce.h"
#include "runtime/linux/signals/handlers.h"
#include "runtime/linux/signals/tick_signal.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static long set_action(long signal_number, long action, long old, long mask_size)
{
	if ((int)signal_number == HW_TICK_SIGNAL)
		hw_tick_signal_yield();
	long result =
		hw_next_syscall(SYS_rt_sigaction, signal_number, action, old, mask_size, 0, 0);
	if (result == 0)
		hw_follow_kernel_action((int)signal_number, (struct hw_kernel_action *)old);
	return result;
}

HW_HIDDEN long hw_on_followed_call(long number, long a, long b, long c, long d, long e, long f)
{
	if (!hw_has_connected())
		return hw_next_syscall(number, a, b, c, d, e, f);
	switch (number) {
	case SYS_sigaltstack:
		return sigaltstack((const stack_t *)a, (stack_t *)b);
	case SYS_rt_sigaction:
		return set_action(a, b, c, d);
	case SYS_mlockall:
		return mlockall((int)a);
	case SYS_seccomp:
		return hw_on_seccomp(a, b, c);
	case SYS_prctl:
		if ((int)a == PR_SET_SECCOMP || (int)a == PR_SET_TSC)
			return prctl((int)a, b, c, d, e);
		break;
	case SYS_close:
		hw_follow_close((int)a);
		break;
	case SYS_close_range:
		hw_follow_close_range((unsigned)a, (unsigned)b, (unsigned)c);
		break;
	case SYS_exit_group:
		hw_follow_exit();
		hw_announce_end();
		break;
	default:
		break;
	}
	return hw_next_syscall(number, a, b, c, d, e, f);
}

// Any other call must have no frame of ours: it may be vfork, clone or sigreturn.
#define FOLLOWED(call) HW_ROUTE(call, hw_on_followed_call)
HW_DEFINE_SYSCALL(HW_ROUTE(SYS_futex, hw_on_futex) FOLLOWED(SYS_rt_sigaction)
			  FOLLOWED(SYS_sigaltstack) FOLLOWED(SYS_seccomp) FOLLOWED(SYS_prctl)
				  FOLLOWED(SYS_mlockall) FOLLOWED(SYS_exit_group)
					  FOLLOWED(SYS_close) FOLLOWED(SYS_close_range),
		  hw_next_syscall)
__asm__(".symver syscall, syscall@@@GLIBC_2.2.5");
