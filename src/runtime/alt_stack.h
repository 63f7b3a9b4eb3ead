/**
 * @file Gives the timer's signal a stack, since the thread's own may be tiny or full. That is the
 * program's alternate stack if it has a roomy one, and else one of ours, which sigaltstack hides.
 */
#pragma once
#include <stdbool.h>

/** Maps `*stack` if it is NULL. False if that fails, or if no stack is safe for this thread. */
bool hw_alt_stack_provide(void **stack);
/** Leaves the thread as the program set it. False if it is running on our stack. */
bool hw_alt_stack_withdraw(void);
