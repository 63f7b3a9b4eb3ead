#include "runtime/sandbox.h"

#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/sampler.h"
#include "runtime/tick_signal.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>

_Atomic bool hw_is_sandboxed;

void hw_sandbox_inherit(const struct hw_channel *channel, const char *status)
{
	hw_is_sandboxed = hw_sandbox_depth(status) > channel->sandbox_depth;
	if (hw_is_sandboxed)
		hw_sampler_note_gap(HW_GAP_SANDBOX);
}

static void enter_sandbox(void)
{
	if (!hw_is_sandboxed && hw_sampler_stop(HW_GAP_SANDBOX)) {
		hw_tick_signal_yield();
		hw_is_sandboxed = true;
	}
}

/** libc declares it with `...`, which passes these in the same registers. */
HW_EXPORT int prctl(int option, long a, long b, long c, long d);

#define WRAPPED(X) X(prctl)
HW_FIND_AT_LOAD(WRAPPED)

int prctl(int option, long a, long b, long c, long d)
{
	if (option == PR_SET_SECCOMP && (a == SECCOMP_MODE_STRICT || b))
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
	// Libraries probe for seccomp with arguments that cannot succeed.
	if (number == SYS_seccomp && (((int)a == SECCOMP_SET_MODE_STRICT && !(int)b) ||
				      ((int)a == SECCOMP_SET_MODE_FILTER && c)))
		enter_sandbox();
	if (number == SYS_prctl && (int)a == PR_SET_SECCOMP)
		enter_sandbox();
	return hw_next_syscall(number, a, b, c, d, e, f);
}
