/** @file How much of the current stack can be read without a fault. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/** The bytes from `sp` up that are surely mapped. A thread's first call may allocate. */
size_t hw_stack_above(uintptr_t sp);
