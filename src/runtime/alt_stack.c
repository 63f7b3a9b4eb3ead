#include "runtime/alt_stack.h"

#include "runtime/arch.h"
#include "runtime/next.h"
#include "runtime/sampler.h"
#include "runtime/sandbox.h"
#include "runtime/stack.h"
#include "runtime/tick_signal.h"

#include <sys/auxv.h>
#include <sys/mman.h>

/** The program's handlers with SA_ONSTACK run on it too. Only what they touch takes memory. */
enum { OUR_SIZE = 256 << 10, GUARD_SIZE = 4096 };
enum { HANDLER_NEEDS = 1024, USUAL_FRAME_SIZE = 4096 };

#define WRAPPED(X) X(sigaltstack)
HW_FIND_AT_LOAD(WRAPPED)

HW_THREAD_LOCAL struct hw_alt_stack *hw_alt_stack;

static stack_t installed(void)
{
	stack_t stack = {0};
	HW_SYSCALL(SYS_sigaltstack, 0, (long)&stack);
	return stack;
}

static bool install(const stack_t *stack)
{
	return HW_SYSCALL(SYS_sigaltstack, (long)stack) == 0;
}

static bool is_roomy(const stack_t *stack)
{
	int saved_errno = errno;
	size_t frame_size = getauxval(AT_MINSIGSTKSZ);
	errno = saved_errno;
	return stack->ss_size >= (frame_size ? frame_size : USUAL_FRAME_SIZE) + HANDLER_NEEDS;
}

/** Chooses the stack, with the program's own installed. */
static bool settle(void)
{
	hw_alt_stack->theirs = installed();
	if (hw_alt_stack->theirs.ss_flags & SS_DISABLE || !is_roomy(&hw_alt_stack->theirs))
		return install(&(stack_t){.ss_sp = hw_alt_stack->ours, .ss_size = OUR_SIZE});
	// A local array may be gone long before the program would notice.
	return !hw_is_on_own_stack((uintptr_t)hw_alt_stack->theirs.ss_sp);
}

static void *map_stack(void)
{
	long start = HW_SYSCALL(SYS_mmap, 0, GUARD_SIZE + OUR_SIZE, PROT_READ | PROT_WRITE,
				MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1);
	if (start < 0)
		return NULL;
	HW_SYSCALL(SYS_mprotect, start, GUARD_SIZE, PROT_NONE);
	return (void *)(start + GUARD_SIZE);
}

bool hw_alt_stack_provide(struct hw_alt_stack *stack)
{
	hw_alt_stack = stack;
	stack->ours = stack->ours ? stack->ours : map_stack();
	return stack->ours && settle();
}

/** False only if the thread is running on ours. */
static bool uncover_theirs(void)
{
	return !hw_alt_stack->ours || installed().ss_sp != hw_alt_stack->ours ||
	       install(&hw_alt_stack->theirs);
}

bool hw_alt_stack_withdraw(void)
{
	bool is_free = uncover_theirs();
	hw_alt_stack = NULL;
	return is_free;
}

HW_EXPORT int sigaltstack(const stack_t *restrict ss, stack_t *restrict oss)
{
	if (!hw_alt_stack)
		return HW_REAL(sigaltstack)(ss, oss);
	bool has_timer = !hw_is_sandboxed, was_blocked = !has_timer || hw_tick_signal_block(true);
	bool is_uncovered = uncover_theirs();
	int status = HW_REAL(sigaltstack)(ss, oss);
	if (!is_uncovered && status == 0 && oss) {
		*oss = hw_alt_stack->theirs;
		oss->ss_flags |= oss->ss_flags & SS_DISABLE ? 0 : SS_ONSTACK;
	}
	if (is_uncovered && has_timer && !settle())
		hw_sampler_leave_thread(HW_GAP_ALT_STACK);
	if (!was_blocked)
		hw_tick_signal_block(false);
	return status;
}
