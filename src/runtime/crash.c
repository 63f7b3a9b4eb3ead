#include "runtime/crash.h"

#include "runtime/announce.h"
#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/sandbox.h"
#include "runtime/send.h"
#include "runtime/stack.h"
#include "runtime/tick_signal.h"
#include "wire/timer.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // sigset is, but programs call it.
sighandler_t bsd_signal(int sig, sighandler_t handler);

/** `signal` is __sysv_signal in a strictly standard C program. */
#define LIKE_SIGNAL(X) X(signal) X(__sysv_signal) X(sysv_signal) X(bsd_signal) X(ssignal) X(sigset)
#define WRAPPED(X) X(sigaction) LIKE_SIGNAL(X)
HW_FIND_AT_LOAD(WRAPPED)

/** In a block of its own: the thread's may be half written, or after vfork be its parent's. */
static void send_crash(int signal_number, uint64_t address, const ucontext_t *context)
{
	hw_announce_if_vforked();
	struct hw_lone_note lone;
	if (!hw_lone_begin(&lone, HW_WIRE_CRASH, (uint64_t)signal_number, address))
		return;
	struct hw_wire_regs regs = hw_regs_of_context(context);
	struct hw_wire_call *call = lone.bytes;
	call->regs = regs;
	hw_lone_end(&lone,
		    sizeof(*call) + hw_copy_interrupted(call->stack, regs.sp, HW_WIRE_MAX_STACK));
}

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
	// SI_KERNEL may also mean that another signal's frame could not be written.
	bool is_fault = info->si_code > 0 && info->si_code != SI_KERNEL;
	// For the other signals it is only the instruction's address.
	bool has_address = is_fault && (signal_number == SIGSEGV || signal_number == SIGBUS);
	send_crash(signal_number, has_address ? (uintptr_t)info->si_addr : UINT64_MAX, context);
	// The same signal again, with the default action, as soon as the handler has returned.
	HW_REAL(sigaction)(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	bool recurs = is_fault && !(signal_number == SIGBUS && info->si_code == BUS_MCEERR_AO);
	if (!recurs) // A faulting instruction runs again.
		syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal_number, info);
}

/**
 * A debugger would stop at the crash once for our handler, and again for the default action. A
 * seccomp filter might answer the handler's system calls with another signal.
 */
static bool is_traced_or_sandboxed(const struct hw_channel *channel)
{
	char status[HW_STATUS_SIZE] = "";
	return hw_read_own_status(status) && (hw_status_number(status, "\nTracerPid:") ||
					      hw_sandbox_depth(status) > channel->sandbox_depth);
}

static void replace_handlers(sighandler_t from, const struct sigaction *to)
{
	static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	struct sigaction old;
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		if (HW_REAL(sigaction)(signals[i], NULL, &old) == 0 && old.sa_handler == from)
			HW_REAL(sigaction)(signals[i], to, NULL);
}

static struct sigaction ours;

__attribute__((constructor)) static void watch_for_crashes(void)
{
	if (!hw_channel() || hw_is_sandboxed || is_traced_or_sandboxed(hw_channel()))
		return;
	ours = (struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO};
	sigfillset(&ours.sa_mask);
	replace_handlers(SIG_DFL, &ours);
}

void hw_crash_handler_withdraw(void)
{
	if (ours.sa_handler)
		replace_handlers(ours.sa_handler, &(struct sigaction){.sa_handler = SIG_DFL});
}

HW_EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	struct sigaction guarded;
	if (act) {
		guarded = *act;
		hw_tick_signal_add_to(&guarded);
	}
	int status = HW_REAL(sigaction)(sig, act ? &guarded : NULL, oact);
	if (status == 0 && oact)
		hw_tick_signal_hide_in(oact);
	if (status == 0 && oact && oact->sa_sigaction == on_crash)
		*oact = (struct sigaction){.sa_handler = SIG_DFL};
	return status;
}

#define WRAP_SIGNAL(name)                                                     \
	HW_EXPORT sighandler_t name(int sig, sighandler_t handler)            \
	{                                                                     \
		sighandler_t old = HW_REAL(name)(sig, handler);               \
		return (uintptr_t)old == (uintptr_t)on_crash ? SIG_DFL : old; \
	}
LIKE_SIGNAL(WRAP_SIGNAL) // NOLINT(readability-inconsistent-declaration-parameter-name)
