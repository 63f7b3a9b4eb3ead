#include "runtime/linux/signals/tick_signal.h"

#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/sampler.h"

/** NULL unless the signal is ours. */
static void (*_Atomic take_tick)(const ucontext_t *context);
static struct hw_kernel_action displaced;

HW_DEFINE_SIGNAL_RETURN(hw_return_from_tick);

static void change_action(const struct hw_kernel_action *action, struct hw_kernel_action *old)
{
	HW_SYSCALL(SYS_rt_sigaction, HW_TICK_SIGNAL, (long)action, (long)old, sizeof(old->mask));
}

static void on_signal(int signal_number, siginfo_t *info, void *context)
{
	void (*take)(const ucontext_t *) = take_tick;
	if (info->si_code == SI_TIMER && info->si_value.sival_ptr == HW_TICK_VALUE) {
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

bool hw_tick_signal_claim(void (*on_tick)(const ucontext_t *context))
{
	take_tick = on_tick;
	hw_tick_signal_reclaim();
	unsigned long mask = 0;
	HW_SYSCALL(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&mask, sizeof(mask));
	return !(mask & HW_TICK_BIT);
}

void hw_tick_signal_yield(void)
{
	if (!take_tick)
		return;
	if (hw_sampler_stop(HW_GAP_SIGNAL_TAKEN))
		take_tick = NULL;
	struct hw_kernel_action found = {0};
	// Ignoring it discards what the timers have raised already.
	change_action(&(struct hw_kernel_action){.handler = (void *)SIG_IGN}, &found);
	change_action(found.handler == on_signal ? &displaced : &found, NULL);
}
