/**
 * @file Gives the timer's signal a stack, since the thread's own may be tiny or full. That is the
 * program's alternate stack if it has a roomy one, and else one of ours, which sigaltstack hides.
 */
#pragma once
#include "runtime/send.h"

#include <signal.h>

struct hw_alt_stack {
	void *ours;	///< It is kept for the next thread.
	stack_t theirs; ///< What ours has displaced.
};

/** NULL if the thread has no timer. */
extern HW_HIDDEN HW_THREAD_LOCAL struct hw_alt_stack *hw_alt_stack;

/**
 * Maps `stack->ours` if it is NULL. False if that fails, or if no stack is safe for this thread.
 */
bool hw_alt_stack_provide(struct hw_alt_stack *stack);
/**
 * Leaves the thread as the program set it. False if it is running on our stack, which is then its
 * own for good.
 */
bool hw_alt_stack_withdraw(void);
