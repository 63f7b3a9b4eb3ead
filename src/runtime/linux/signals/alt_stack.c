#include "runtime/linux/signals/alt_stack.h"

#include "runtime/linux/interpose/next.h"
#include "runtime/linux/own_calls.h"
#include "runtime/linux/signals/sampler.h"

#define WRAPPED(X) X(sigaltstack, 2.2.5)
HW_WRAP(WRAPPED)

HW_THREAD_LOCAL struct hw_alt_stack hw_alt_stack;

static const stack_t no_stack = {.ss_flags = SS_DISABLE};

static stack_t installed(void)
{
	stack_t stack = no_stack;
	HW_SYSCALL(SYS_sigaltstack, 0, (long)&stack);
	return stack;
}

static bool install(const stack_t *stack)
{
	return HW_SYSCALL(SYS_sigaltstack, (long)stack) == 0;
}

/** Returns the mask that was in force. */
static unsigned long set_mask(unsigned long mask)
{
	unsigned long old = 0;
	HW_SYSCALL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, (long)&old, sizeof(old));
	return old;
}

/** Puts ours in the place of the program's. */
static bool cover_theirs(void)
{
	stack_t theirs = installed();
	// SS_AUTODISARM takes effect when a handler returns, which we do not see.
	if (theirs.ss_flags & ~SS_DISABLE)
		return false;
	hw_alt_stack.theirs = theirs;
	return install(&(stack_t){.ss_sp = hw_alt_stack.ours, .ss_size = HW_ALT_STACK_SIZE});
}

bool hw_alt_stack_provide(char *ours)
{
	if (hw_alt_stack.ours) // As in the child of a fork.
		return installed().ss_sp == ours;
	hw_alt_stack = (struct hw_alt_stack){ours, no_stack, NULL};
	return cover_theirs();
}

bool hw_alt_stack_withdraw(void)
{
	if (hw_is_sandboxed() || (hw_alt_stack.ours && installed().ss_sp == hw_alt_stack.ours &&
				  !install(&hw_alt_stack.theirs)))
		return false;
	hw_alt_stack = (struct hw_alt_stack){0};
	return true;
}

/** Lets the kernel judge the call, and answers for the program's stack where that shows ours. */
static int ask_kernel(const stack_t *stack, stack_t *old, bool is_on_theirs)
{
	int status = HW_REAL(sigaltstack)(stack, old);
	if (status == 0 && old && old->ss_sp == hw_alt_stack.ours) {
		*old = hw_alt_stack.theirs;
		old->ss_flags |= is_on_theirs ? SS_ONSTACK : 0;
	}
	return status;
}

/** The context of the handler that the thread is in, or NULL. A stale one is seldom still whole. */
static ucontext_t *running_handler(void)
{
	enum { DEEPEST_HANDLER = 1 << 20 };
	ucontext_t *context = hw_alt_stack.latest;
	if ((uintptr_t)context - hw_stack_pointer() > DEEPEST_HANDLER || !hw_is_readable(context) ||
	    !hw_is_readable(&context->uc_sigmask))
		return NULL;
	bool is_whole =
		context->uc_stack.ss_sp == hw_alt_stack.theirs.ss_sp &&
		context->uc_stack.ss_flags ==
			(hw_alt_stack.theirs.ss_flags | HW_NOT_TO_BE_RESTORED) &&
		(uintptr_t)context->uc_mcontext.fpregs - (uintptr_t)context < sizeof(*context);
	return is_whole ? context : NULL;
}

/** No signal may arrive while the kernel has the program's stack. */
static int replace_theirs(const stack_t *stack, stack_t *old)
{
	unsigned long mask = set_mask(~0UL);
	bool was_covered = installed().ss_sp == hw_alt_stack.ours;
	int status = ask_kernel(stack, old, false);
	// A handler's return undoes the change. We do not see that, so it is left to the kernel.
	ucontext_t *handler = status == 0 ? running_handler() : NULL;
	if (handler)
		handler->uc_stack.ss_flags &= ~HW_NOT_TO_BE_RESTORED;
	if (status == 0 && !hw_is_vfork_child() && (handler || !was_covered || !cover_theirs())) {
		hw_alt_stack.theirs = no_stack;
		hw_sampler_leave_thread(HW_GAP_ALT_STACK);
	}
	set_mask(mask);
	return status;
}

HW_EXPORT int sigaltstack(const stack_t *restrict ss, stack_t *restrict oss)
{
	if (!hw_alt_stack.ours)
		return HW_REAL(sigaltstack)(ss, oss);
	bool is_on_theirs = hw_is_on_their_alt_stack((uintptr_t)__builtin_frame_address(0));
	if (!ss)
		return ask_kernel(NULL, oss, is_on_theirs);
	if (is_on_theirs) {
		errno = EPERM;
		return -1;
	}
	if (!hw_is_readable(ss) || !(ss->ss_flags & HW_NOT_TO_BE_RESTORED))
		return replace_theirs(ss, oss);
	stack_t from_context = *ss;
	from_context.ss_flags &= ~HW_NOT_TO_BE_RESTORED;
	return replace_theirs(&from_context, oss);
}
