#include "runtime/linux/signals/handlers.h"

#include "runtime/events/own_memory.h"
#include "runtime/linux/interpose/dynamic_symbols.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/crash.h"
#include "runtime/linux/signals/signal_frame.h"
#include "runtime/linux/signals/tick_signal.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations" // sigset is, but programs call it.
sighandler_t bsd_signal(int sig, sighandler_t handler);
__typeof__(sigaction) __sigaction; // NOLINT(bugprone-reserved-identifier): glibc's name.

// clang-format off
/** `signal` is __sysv_signal in a strictly standard C program. */
#define LIKE_SIGNAL(X) \
	X(signal, 2.2.5) X(__sysv_signal, 2.2.5) X(sysv_signal, 2.2.5) X(bsd_signal, 2.2.5) \
	X(ssignal, 2.2.5) X(sigset, 2.2.5)
#define WRAPPED(X) X(sigaction, 2.2.5) X(__sigaction, 2.2.5) LIKE_SIGNAL(X)
// clang-format on
HW_WRAP(WRAPPED)

static _Atomic bool are_relayed;
/** Another library, such as a sanitizer's, may give the kernel a handler of its own. */
static bool has_go_between;

/**
 * Whether code near the handler makes the sigaltstack system call by itself, as Go's runtime does.
 * It is then told of our stack, takes it for its own, and has no room for a frame anywhere else.
 */
static bool asks_kernel_for_stack(const char *handler)
{
	enum { PAGES_AROUND = 4 };
	const char *start = handler - (uintptr_t)handler % HW_PAGE_SIZE, *end = start;
	for (int page = 0; page < PAGES_AROUND && hw_is_readable(start - 1); page++)
		start -= HW_PAGE_SIZE;
	for (int page = 0; page <= PAGES_AROUND && hw_is_readable(end); page++)
		end += HW_PAGE_SIZE;
	return end > handler && hw_code_makes_call(start, end, SYS_sigaltstack);
}

/**
 * With SA_NODEFER, the kernel writes a frame for each queued real-time signal at once, more than
 * our stack could hold. So it is given this handler without that flag, and each frame has been
 * moved to the program's stack before the next signal is let in.
 */
static void (*_Atomic nesting_handlers[NSIG])(int, siginfo_t *, void *);

static void let_next_signal_in(int signal_number, siginfo_t *info, void *context)
{
	void (*handler)(int, siginfo_t *, void *) = nesting_handlers[signal_number];
	unsigned long bit = 1UL << (signal_number - 1);
	HW_SYSCALL(SYS_rt_sigprocmask, SIG_UNBLOCK, (long)&bit, 0, sizeof(bit));
	handler(signal_number, info, context);
}

static bool can_nest_without_end(int signal_number, const struct hw_kernel_action *action)
{
	return signal_number > HW_TICK_SIGNAL && action->flags & SA_ONSTACK &&
	       (action->flags & (SA_NODEFER | SA_RESETHAND)) == SA_NODEFER &&
	       !(action->mask >> (signal_number - 1) & 1) &&
	       (intptr_t)action->handler > (intptr_t)SIG_HOLD;
}

static bool is_nesting(void *installed)
{
	return hw_behind_relay(installed) == (void *)let_next_signal_in;
}

/** What the program believes to be installed. */
static void *programs_handler(int signal_number, void *installed)
{
	if (hw_is_crash_handler(installed))
		return SIG_DFL;
	return is_nesting(installed) ? (void *)nesting_handlers[signal_number]
				     : hw_behind_relay(installed);
}

static void *relay_for(void *handler, unsigned long flags)
{
	if (!are_relayed || hw_is_own_code(handler))
		return handler;
	void *relay = hw_relay_to(handler, flags & SA_ONSTACK);
	// A program may set one handler again at each signal.
	static void *_Atomic last_examined;
	if (relay != handler && flags & SA_ONSTACK &&
	    atomic_exchange(&last_examined, handler) != handler && asks_kernel_for_stack(handler))
		hw_keep_frames_on_our_stack();
	return relay;
}

static void relay_installed(int signal_number)
{
	struct hw_kernel_action action = {0};
	if (!are_relayed || hw_is_libcs_signal(signal_number) ||
	    HW_SYSCALL(SYS_rt_sigaction, signal_number, 0, (long)&action, sizeof(action.mask)) < 0)
		return;
	void *handler = action.handler;
	if (can_nest_without_end(signal_number, &action)) {
		nesting_handlers[signal_number] = hw_behind_relay(handler);
		action.handler = hw_relay_to(let_next_signal_in, true);
		action.flags &= ~(unsigned long)SA_NODEFER;
	} else {
		action.handler = relay_for(handler, action.flags);
	}
	if (action.handler != handler)
		HW_SYSCALL(SYS_rt_sigaction, signal_number, (long)&action, 0, sizeof(action.mask));
}

void hw_relay_handlers(void)
{
	has_go_between = !hw_is_libcs(HW_REAL(sigaction));
	are_relayed = true;
	for (int signal_number = 1; signal_number < NSIG; signal_number++)
		relay_installed(signal_number);
}

void hw_follow_kernel_action(int signal_number, struct hw_kernel_action *old)
{
	if (old && hw_is_crash_handler(old->handler)) {
		*old = (struct hw_kernel_action){0};
	} else if (old) {
		old->flags |= is_nesting(old->handler) ? SA_NODEFER : 0;
		old->handler = programs_handler(signal_number, old->handler);
	}
	relay_installed(signal_number);
}

static int set_action(__typeof__(sigaction) *real, int signal_number,
		      const struct sigaction *action, struct sigaction *old)
{
	struct sigaction relayed = {0};
	if (action) {
		relayed = *action;
		relayed.sa_handler = relay_for(action->sa_handler, (unsigned)action->sa_flags);
	}
	int status = real(signal_number, action ? &relayed : NULL, old);
	if (status == 0 && old && hw_is_crash_handler(old->sa_handler)) {
		*old = (struct sigaction){.sa_handler = SIG_DFL};
	} else if (status == 0 && old) {
		old->sa_flags |= is_nesting(old->sa_handler) ? SA_NODEFER : 0;
		old->sa_handler = programs_handler(signal_number, old->sa_handler);
	}
	if (status == 0 && action && (has_go_between || relayed.sa_flags & SA_NODEFER))
		relay_installed(signal_number);
	return status;
}

HW_EXPORT int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	return set_action(HW_REAL(sigaction), sig, act, oact);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
HW_EXPORT int __sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
	return set_action(HW_REAL(__sigaction), sig, act, oact);
}

#define WRAP_SIGNAL(name, version)                                                       \
	HW_EXPORT sighandler_t name(int sig, sighandler_t handler)                       \
	{                                                                                \
		return programs_handler(sig, HW_REAL(name)(sig, relay_for(handler, 0))); \
	}
LIKE_SIGNAL(WRAP_SIGNAL) // NOLINT(readability-inconsistent-declaration-parameter-name)
