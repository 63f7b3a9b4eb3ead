/** @file The CPU's own clock, which costs half of what clock_gettime does. */
#pragma once
#include <stdint.h>

/** The kernel's name for it. It is fit for use only where the kernel keeps time by it. */
#define HW_CPU_CLOCK_SOURCE "tsc"

static inline uint64_t hw_cpu_stamp(void)
{
	return __builtin_ia32_rdtsc();
}

/** How many of a signal context's registers, from the first, a sample holds. */
enum { HW_CONTEXT_REGS = 17 };
