/**
 * @file Notes where the program crashes. Our handler stands in for the default action only, is
 * hidden from a program that asks, and gives way to any that it sets.
 */
#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/send.h"
#include "runtime/stack.h"
#include "runtime/tick_signal.h"
#include "wire/timer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WRAPPED(X) X(sigaction) X(signal) X(__sysv_signal)
HW_FIND_AT_LOAD(WRAPPED)

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
	struct hw_wire_regs regs = hw_regs_of_context(context);
	// For the other signals it is only the instruction's address.
	bool has_address = (signal_number == SIGSEGV || signal_number == SIGBUS) &&
			   info->si_code > 0 && info->si_code != SI_KERNEL;
	hw_send_interrupted_stack(HW_WIRE_CRASH, (uint64_t)signal_number,
				  has_address ? (uintptr_t)info->si_addr : UINT64_MAX, &regs);
	// The same signal again, with the default action, as soon as the handler has returned.
	HW_REAL(sigaction)(signal_number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	bool recurs =
		info->si_code > 0 && !(signal_number == SIGBUS && info->si_code == BUS_MCEERR_AO);
	if (!recurs) // A faulting instruction runs again.
		syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), signal_number, info);
}

/** A debugger would stop at the crash once for our handler, and again for the default action. */
static bool is_traced(void)
{
	char status[512] = ""; // The line is among the first.
	long fd = HW_SYSCALL(SYS_openat, AT_FDCWD, (long)"/proc/self/status", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	HW_SYSCALL(SYS_read, fd, (long)status, sizeof(status) - 1);
	HW_SYSCALL(SYS_close, fd);
	return hw_status_number(status, "\nTracerPid:");
}

__attribute__((constructor)) static void watch_for_crashes(void)
{
	static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	if (!hw_channel() || is_traced())
		return;
	struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO}, old;
	sigfillset(&ours.sa_mask);
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		if (HW_REAL(sigaction)(signals[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
			HW_REAL(sigaction)(signals[i], &ours, NULL);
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

static sighandler_t without_ours(sighandler_t old)
{
	return (uintptr_t)old == (uintptr_t)on_crash ? SIG_DFL : old;
}

HW_EXPORT sighandler_t signal(int sig, sighandler_t handler)
{
	return without_ours(HW_REAL(signal)(sig, handler));
}

/** What `signal` is in a strictly standard C program. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
HW_EXPORT sighandler_t __sysv_signal(int sig, sighandler_t handler)
{
	return without_ours(HW_REAL(__sysv_signal)(sig, handler));
}
