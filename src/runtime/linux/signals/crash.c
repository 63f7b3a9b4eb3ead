#include "runtime/linux/signals/crash.h"

#include "runtime/events/send.h"
#include "runtime/events/stack.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/announce.h"

HW_DEFINE_SIGNAL_RETURN(hw_return_from_crash);

static const struct hw_kernel_action default_action;

static long change_action(int signal_number, const struct hw_kernel_action *action,
			  struct hw_kernel_action *old)
{
	return HW_SYSCALL(SYS_rt_sigaction, signal_number, (long)action, (long)old,
			  sizeof(old->mask));
}

/** In a block of its own: the thread's may be half written, or after vfork be its parent's. */
static void send_crash(int signal_number, uint64_t address, const ucontext_t *context)
{
	hw_announce_if_vforked();
	struct hw_wire_regs regs = hw_regs_of_context(context);
	HW_PYTHON_FRAMES(python);
	hw_python_find(&python, regs.sp, HW_NEEDED);
	hw_python_name(&python);
	struct hw_lone_note lone;
	if (!hw_lone_begin(&lone, HW_WIRE_CRASH, (uint64_t)signal_number, address))
		return;
	struct hw_wire_call *call = lone.bytes;
	call->regs = regs;
	call->python_words = python.word_count;
	hw_lone_end(&lone, sizeof(*call) + hw_copy_interrupted(call->words, regs.sp, &python,
							       HW_WIRE_MAX_STACK));
}

static void on_crash(int signal_number, siginfo_t *info, void *context)
{
	// SI_KERNEL may also mean that another signal's frame could not be written.
	bool is_fault = info->si_code > 0 && info->si_code != SI_KERNEL;
	// For the other signals it is only the instruction's address.
	bool has_address = is_fault && (signal_number == SIGSEGV || signal_number == SIGBUS);
	send_crash(signal_number, has_address ? (uintptr_t)info->si_addr : UINT64_MAX, context);
	// The same signal again, with the default action, as soon as the handler has returned.
	change_action(signal_number, &default_action, NULL);
	bool recurs = is_fault && !(signal_number == SIGBUS && info->si_code == BUS_MCEERR_AO);
	if (!recurs) // A faulting instruction runs again.
		HW_SYSCALL(SYS_rt_tgsigqueueinfo, HW_SYSCALL(SYS_getpid), HW_SYSCALL(SYS_gettid),
			   signal_number, (long)info);
}

static void replace_handlers(const void *from, const struct hw_kernel_action *to)
{
	static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
	struct hw_kernel_action old = {0};
	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		if (change_action(signals[i], NULL, &old) == 0 && old.handler == from)
			change_action(signals[i], to, NULL);
}

void hw_crash_handler_install(bool has_own_stacks)
{
	unsigned long flags = SA_SIGINFO | HW_RESTORER | (has_own_stacks ? SA_ONSTACK : 0);
	replace_handlers(SIG_DFL,
			 &(struct hw_kernel_action){on_crash, flags, hw_return_from_crash, ~0UL});
}

void hw_crash_handler_withdraw(void)
{
	replace_handlers(on_crash, &default_action);
}

bool hw_is_crash_handler(const void *handler)
{
	return handler == on_crash;
}
