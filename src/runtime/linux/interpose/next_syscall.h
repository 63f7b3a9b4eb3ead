/** @file For the code to which our `syscall` leads. */
#pragma once
#include "runtime/events/linkage.h"

typedef long hw_syscall_fn(long number, long a, long b, long c, long d, long e, long f);

/** The `syscall` that the program would have called without us. */
extern HW_HIDDEN hw_syscall_fn *hw_next_syscall;
