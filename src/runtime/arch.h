/** @file What the runtime knows of x86-64. */
#pragma once
#include "wire/events.h"

#include <ucontext.h>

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

static inline struct hw_wire_regs hw_regs_of_context(const ucontext_t *context)
{
	const uint64_t *saved = (const uint64_t *)context->uc_mcontext.gregs;
	return (struct hw_wire_regs){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP],
				     saved[REG_RBX], saved[REG_R12], saved[REG_R13],
				     saved[REG_R14], saved[REG_R15]};
}
