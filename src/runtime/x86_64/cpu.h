/** @file What the runtime does with instructions of x86-64, on any system. */
#pragma once
#include "wire/events.h"

#include <stddef.h>

/** The registers at this place in the caller, whose frame must outlive their use. */
__attribute__((always_inline)) static inline void hw_capture_regs(struct hw_wire_regs *regs)
{
	__asm__ volatile("leaq 0(%%rip), %%rax\n\t"
			 "movq %%rax, 0(%1)\n\t"
			 "movq %%rsp, 8(%1)\n\t"
			 "movq %%rbp, 16(%1)\n\t"
			 "movq %%rbx, 24(%1)\n\t"
			 "movq %%r12, 32(%1)\n\t"
			 "movq %%r13, 40(%1)\n\t"
			 "movq %%r14, 48(%1)\n\t"
			 "movq %%r15, 56(%1)"
			 : "=m"(*regs)
			 : "r"(regs)
			 : "rax", "memory");
}

/** Not memcpy, which a sanitizer would stop at the red zones between frames. */
__attribute__((always_inline)) static inline void hw_copy_unchecked(void *to, const void *from,
								    size_t size)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

__attribute__((always_inline)) static inline uintptr_t hw_stack_pointer(void)
{
	uintptr_t sp;
	__asm__("movq %%rsp, %0" : "=r"(sp));
	return sp;
}

static inline void hw_cpu_relax(void)
{
	__builtin_ia32_pause();
}
