#include "runtime/tick_signal.h"

#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/sampler.h"

#define TICK_BIT (1UL << (HW_TICK_SIGNAL - 1))
/** Of the signal that cancels threads, which no mask from libc has either. */
#define CANCEL_BIT (TICK_BIT >> 1)

#define WRAPPED(X) X(sigprocmask) X(pthread_sigmask)
HW_FIND_AT_LOAD(WRAPPED)

/** NULL unless the signal is ours. */
static void (*_Atomic take_tick)(const ucontext_t *context);
static struct hw_kernel_action displaced;
static _Atomic bool is_in_some_mask;

HW_DEFINE_SIGNAL_RETURN(hw_return_from_tick);

static void change_action(const struct hw_kernel_action *action, struct hw_kernel_action *old)
{
	HW_SYSCALL(SYS_rt_sigaction, HW_TICK_SIGNAL, (long)action, (long)old, sizeof(old->mask));
}

static void on_signal(int signal_number, siginfo_t *info, void *context)
{
	void (*take)(const ucontext_t *) = take_tick;
	if (info->si_code == SI_TIMER && info->si_value.sival_ptr == HW_TICK_MARK) {
		if (take)
			take(context);
	} else if ((uintptr_t)displaced.handler == (uintptr_t)SIG_DFL) {
		change_action(&displaced, NULL);
		HW_SYSCALL(SYS_tkill, HW_SYSCALL(SYS_gettid), signal_number);
	} else if ((uintptr_t)displaced.handler != (uintptr_t)SIG_IGN) {
		displaced.handler(signal_number, info, context);
	}
}

void hw_tick_signal_reclaim(void)
{
	struct hw_kernel_action found = {.handler = on_signal};
	if (take_tick)
		change_action(NULL, &found);
	if (found.handler == on_signal)
		return;
	displaced = found;
	change_action(&(struct hw_kernel_action){on_signal,
						 SA_SIGINFO | SA_ONSTACK | SA_RESTART | HW_RESTORER,
						 hw_return_from_tick, ~0UL},
		      NULL);
}

static bool change_mask(int how, unsigned long change)
{
	unsigned long old = 0;
	HW_SYSCALL(SYS_rt_sigprocmask, how, (long)&change, (long)&old, sizeof(old));
	return old & TICK_BIT;
}

bool hw_tick_signal_claim(void (*on_tick)(const ucontext_t *context))
{
	take_tick = on_tick;
	hw_tick_signal_reclaim();
	return !change_mask(SIG_BLOCK, 0);
}

bool hw_tick_signal_block(bool blocks)
{
	return change_mask(blocks ? SIG_BLOCK : SIG_UNBLOCK, TICK_BIT);
}

void hw_tick_signal_add_to(struct sigaction *action)
{
	// A handler with SA_NODEFER may leave by a jump that does not restore the mask.
	if (!take_tick || (action->sa_flags & (SA_ONSTACK | SA_NODEFER)) != SA_ONSTACK)
		return;
	action->sa_mask.__val[0] |= TICK_BIT;
	is_in_some_mask = true;
}

void hw_tick_signal_hide_in(struct sigaction *action)
{
	if (!(action->sa_mask.__val[0] & CANCEL_BIT))
		action->sa_mask.__val[0] &= ~TICK_BIT;
}

void hw_tick_signal_yield(void)
{
	if (!take_tick)
		return;
	if (hw_sampler_stop(HW_GAP_SIGNAL))
		take_tick = NULL;
	struct hw_kernel_action found = {0};
	// Ignoring it discards what the timers have raised already.
	change_action(&(struct hw_kernel_action){.handler = (void *)SIG_IGN}, &found);
	change_action(found.handler == on_signal ? &displaced : &found, NULL);
}

/** A program that jumps out of a handler unblocks its own signal, and knows nothing of ours. */
static void follow_unblocking(int how)
{
	if (how == SIG_UNBLOCK && is_in_some_mask && take_tick)
		hw_tick_signal_block(false);
}

HW_EXPORT int sigprocmask(int how, const sigset_t *restrict set, sigset_t *restrict oset)
{
	follow_unblocking(how);
	return HW_REAL(sigprocmask)(how, set, oset);
}

HW_EXPORT int pthread_sigmask(int how, const sigset_t *restrict newmask, sigset_t *restrict oldmask)
{
	follow_unblocking(how);
	return HW_REAL(pthread_sigmask)(how, newmask, oldmask);
}
