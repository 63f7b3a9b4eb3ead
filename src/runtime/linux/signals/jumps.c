/** @file Wraps longjmp and its kin, by which a signal handler may leave for good. */
#include "runtime/events/send.h"
#include "runtime/linux/interpose/next.h"
#include "runtime/linux/signals/alt_stack.h"
#include "runtime/linux/x86_64/kernel.h"

#include <setjmp.h>

/** What the others become under _FORTIFY_SOURCE. */
__typeof__(longjmp) __longjmp_chk; // NOLINT(bugprone-reserved-identifier): glibc's name.

#define PLAIN(X) X(longjmp, 2.2.5) X(_longjmp, 2.2.5) X(siglongjmp, 2.2.5)
#define WRAPPED(X) PLAIN(X) X(__longjmp_chk, 2.11)
HW_WRAP(WRAPPED)

/** A jump within a handler, as an interpreter makes, leaves the interrupted writer to go on. */
static void follow_jump(const jmp_buf buffer)
{
	uintptr_t writer = hw_sender.busy;
	if (!writer)
		return;
	uintptr_t target = hw_jump_target(buffer);
	bool is_writer_on_alt = hw_is_on_their_alt_stack(writer) || hw_is_on_our_alt_stack(writer),
	     is_target_on_alt = hw_is_on_their_alt_stack(target) || hw_is_on_our_alt_stack(target);
	if (is_writer_on_alt == is_target_on_alt ? target >= writer : is_writer_on_alt)
		hw_event_abandon();
}

#define WRAP(name, version)                       \
	HW_EXPORT void name(jmp_buf env, int val) \
	{                                         \
		follow_jump(env);                 \
		HW_REAL(name)(env, val);          \
		__builtin_unreachable();          \
	}
PLAIN(WRAP)

/**
 * glibc allows a jump to a lower address only from an alternate stack. It asks the kernel, which
 * does not know the program's, and so it would abort.
 */
HW_EXPORT void __longjmp_chk(jmp_buf env, int val) // NOLINT(bugprone-reserved-identifier)
{
	follow_jump(env);
	if (hw_is_on_their_alt_stack((uintptr_t)__builtin_frame_address(0)))
		HW_REAL(siglongjmp)(env, val);
	HW_REAL(__longjmp_chk)(env, val);
	__builtin_unreachable();
}
