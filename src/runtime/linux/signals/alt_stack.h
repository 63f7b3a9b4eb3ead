/**
 * @file Gives a sampled thread an alternate signal stack of ours, so that the timer's frames land
 * on no memory of the program's: its own stack may be full, and its alternate one freed.
 *
 * The kernel knows only ours. The one that the program sets is kept here, `sigaltstack` answers
 * with it, and signal_frame.h moves the frames of the program's handlers to it.
 */
#pragma once
#include "runtime/events/linkage.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

/** It holds a frame for each signal that is pending at once. Only what is touched takes memory. */
#define HW_ALT_STACK_SIZE (255 << 10)

struct hw_alt_stack {
	char *ours;	    ///< NULL if the thread has none.
	stack_t theirs;	    ///< What the kernel would have without us. Its size is 0 for none.
	ucontext_t *latest; ///< Of the last signal that the program was given. It may be stale.
};

extern HW_HIDDEN HW_THREAD_LOCAL struct hw_alt_stack hw_alt_stack;

/** As the kernel decides it: a stack pointer may stand at the very top. */
__attribute__((always_inline)) static inline bool hw_is_on_their_alt_stack(uintptr_t sp)
{
	return sp - (uintptr_t)hw_alt_stack.theirs.ss_sp - 1 < hw_alt_stack.theirs.ss_size;
}

__attribute__((always_inline)) static inline bool hw_is_on_our_alt_stack(uintptr_t sp)
{
	return hw_alt_stack.ours && sp - (uintptr_t)hw_alt_stack.ours < HW_ALT_STACK_SIZE;
}

/**
 * Set in the `uc_stack` that a handler is given, which describes the program's stack. The kernel
 * would install that when the handler returns, but skips one whose flags it does not know.
 */
#define HW_NOT_TO_BE_RESTORED 0x10000

/** `ours` has HW_ALT_STACK_SIZE bytes. False if the program's stack cannot be stood in for. */
bool hw_alt_stack_provide(char *ours);
/** Leaves the thread as the program set it. False if ours may still be in use. */
bool hw_alt_stack_withdraw(void);
