#include "runtime/sandbox.h"

#include "runtime/arch.h"
#include "runtime/crash.h"
#include "runtime/next.h"
#include "runtime/sampler.h"
#include "runtime/tick_signal.h"

#include <fcntl.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>

_Atomic bool hw_is_sandboxed;

bool hw_read_own_status(char ret[static HW_STATUS_SIZE])
{
	long fd = HW_SYSCALL(SYS_openat, AT_FDCWD, (long)"/proc/self/status", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	HW_SYSCALL(SYS_read, fd, (long)ret, HW_STATUS_SIZE - 1);
	HW_SYSCALL(SYS_close, fd);
	return true;
}

void hw_sandbox_inherit(const struct hw_channel *channel, const char *status)
{
	hw_is_sandboxed = hw_sandbox_depth(status) > channel->sandbox_depth;
	if (hw_is_sandboxed)
		hw_sampler_note_gap(HW_GAP_SANDBOX);
}

static void enter_sandbox(void)
{
	if (hw_is_sandboxed)
		return;
	hw_crash_handler_withdraw();
	// A forked child learns its ids with its first event, by system calls.
	if (hw_event_begin(HW_WIRE_POP, sizeof(struct hw_wire_event)))
		hw_event_cancel();
	if (hw_sampler_stop(HW_GAP_SANDBOX)) {
		hw_tick_signal_yield();
		hw_is_sandboxed = true;
	}
}

/** Libraries probe for seccomp with arguments that cannot succeed. */
static bool prctl_sets_filter(int option, long mode, long filter)
{
	return option == PR_SET_SECCOMP && (mode == SECCOMP_MODE_STRICT || filter);
}

static bool seccomp_sets_filter(int operation, int flags, long filter)
{
	return (operation == SECCOMP_SET_MODE_STRICT && !flags) ||
	       (operation == SECCOMP_SET_MODE_FILTER && filter);
}

/** libc declares it with `...`, which passes these in the same registers. */
HW_EXPORT int prctl(int option, long a, long b, long c, long d);

#define WRAPPED(X) X(prctl)
HW_FIND_AT_LOAD(WRAPPED)

int prctl(int option, long a, long b, long c, long d)
{
	if (prctl_sets_filter(option, a, b))
		enter_sandbox();
	return HW_REAL(prctl)(option, a, b, c, d);
}

extern HW_HIDDEN long (*hw_next_syscall)(long, long, long, long, long, long, long);

/** Where `syscall` leads for the calls that could turn the timer against the program. */
HW_HIDDEN long hw_on_guarded_call(long number, long a, long b, long c, long d, long e, long f)
{
	if (number == SYS_sigaltstack)
		return sigaltstack((const stack_t *)a, (stack_t *)b);
	if (number == SYS_rt_sigaction && (int)a == HW_TICK_SIGNAL)
		hw_tick_signal_yield();
	if ((number == SYS_seccomp && seccomp_sets_filter((int)a, (int)b, c)) ||
	    (number == SYS_prctl && prctl_sets_filter((int)a, b, c)))
		enter_sandbox();
	return hw_next_syscall(number, a, b, c, d, e, f);
}
