#include "runtime/linux/process/sandbox.h"

#include "runtime/events/send.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/interpose/next_syscall.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/process/seccomp_filter.h"
#include "runtime/linux/signals/crash.h"
#include "runtime/linux/signals/sampler.h"
#include "runtime/linux/signals/tick_signal.h"

#include <linux/prctl.h>
#include <linux/seccomp.h>

/** libc declares it with `...`, which passes these in the same registers. */
HW_EXPORT int prctl(int option, long a, long b, long c, long d);

#define WRAPPED(X) X(prctl, 2.2.5)
HW_WRAP(WRAPPED)

/** The count never falls again if a handler has jumped out of a call, so the wait is bounded. */
static void await_calls_under_way(void)
{
	enum { MOST_SPINS = 1 << 26 };
	for (int spin = 0; hw_calls_under_way > 0 && spin < MOST_SPINS; spin++)
		hw_cpu_relax();
}

/** Takes away all that would run unasked, and may need a system call or the clock. */
static bool withdraw_handlers(enum hw_gap reason, bool on_every_thread)
{
	hw_crash_handler_withdraw();
	if (!hw_sampler_stop(reason))
		return false;
	hw_tick_signal_yield();
	if (on_every_thread)
		hw_sampler_await_ticks();
	return true;
}

static void forgo_clock(void)
{
	if (!hw_channel())
		return;
	hw_note_gap(HW_GAP_NO_CLOCK);
	withdraw_handlers(HW_GAP_NO_CLOCK, false);
	hw_disconnect();
}

static void refuse(uint64_t calls, bool on_every_thread)
{
	if (!withdraw_handlers(HW_GAP_SANDBOX, on_every_thread)) {
		hw_has_odd_threads = hw_is_sandboxed_vfork_child = true;
		return;
	}
	// The kernel would count what we map now against a later mlockall.
	if (calls >> HW_OWN_SYS_mlockall & 1)
		hw_send_map_ahead();
	// Where the kernel keeps time by another clock than the CPU's, reading it may take a call.
	if (calls >> HW_OWN_SYS_clock_gettime & 1 && !hw_uses_cpu_clock)
		forgo_clock();
	hw_refused_calls |= calls;
	if (on_every_thread)
		await_calls_under_way();
}

/** Returns whether the filter refuses nothing that we need. */
static bool prepare_for_filter(long filter, bool on_every_thread)
{
	if (!filter || hw_is_sandboxed_vfork_child ||
	    !hw_has_connected()) // Libraries probe for seccomp with NULL.
		return false;
	uint64_t refused = hw_calls_refused_by((const struct sock_fprog *)filter);
	if (refused & HW_DESCRIBING_CALLS && !hw_is_vfork_child()) {
		hw_refused_calls |= refused & HW_DESCRIBING_CALLS;
		if (on_every_thread)
			await_calls_under_way();
	}
	refused &= ~HW_DESCRIBING_CALLS;
	// The child of a vfork has no memory of its own in which to note a harmless filter.
	bool is_harmless = !refused && !hw_is_vfork_child();
	if (refused & ~hw_refused_calls || (!refused && !is_harmless))
		refuse(refused, on_every_thread);
	return is_harmless;
}

static void prepare_for_strict_mode(void)
{
	if (!hw_has_connected())
		return;
	forgo_clock(); // It takes RDTSC away too.
	refuse(UINT64_MAX, false);
}

long hw_on_seccomp(long operation, long flags, long filter)
{
	if ((int)operation == SECCOMP_SET_MODE_STRICT && !(int)flags && !filter)
		prepare_for_strict_mode();
	bool is_harmless = (int)operation == SECCOMP_SET_MODE_FILTER &&
			   prepare_for_filter(filter, (unsigned)flags & SECCOMP_FILTER_FLAG_TSYNC);
	long result = hw_next_syscall(SYS_seccomp, operation, flags, filter, 0, 0, 0);
	if (is_harmless && result == 0)
		hw_trust_new_filter();
	return result;
}

int prctl(int option, long a, long b, long c, long d)
{
	if (option == PR_SET_TSC && a == PR_TSC_SIGSEGV)
		forgo_clock();
	if (option == PR_SET_SECCOMP && a == SECCOMP_MODE_STRICT)
		prepare_for_strict_mode();
	if (option != PR_SET_SECCOMP || a != SECCOMP_MODE_FILTER || !prepare_for_filter(b, false))
		return HW_REAL(prctl)(option, a, b, c, d);
	int status = HW_REAL(prctl)(option, a, b, c, d);
	if (status == 0)
		hw_trust_new_filter();
	return status;
}
