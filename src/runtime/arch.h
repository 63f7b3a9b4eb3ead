/** @file What the runtime knows of x86-64. */
#pragma once
#include "wire/events.h"

#include <stdbool.h>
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

/** Not memcpy, which a sanitizer would stop at the red zones between frames. */
static inline void hw_copy_unchecked(void *to, const void *from, size_t size)
{
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline long hw_raw_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
	__asm__ volatile("syscall"
			 : "+a"(number)
			 : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
			 : "rcx", "r11", "memory");
	return number;
}

#define HW_AS_TEXT(number) #number
/** Defines `syscall`, which jumps to `hook` for that number, and else to where `next` points. */
#define HW_DEFINE_SYSCALL(number, hook, next)                                    \
	__asm__(".pushsection .text\n.globl syscall\n.type syscall, @function\n" \
		"syscall:\n.cfi_startproc\nendbr64\ncmpl $" HW_AS_TEXT(          \
			number) ", %edi\n"                                       \
				"je " #hook "\njmp *" #next "(%rip)\n"           \
				".cfi_endproc\n.size syscall, . - syscall\n.popsection")

/** glibc's spin lock is 1 when free, and each thread that wants it takes 1 off. */
static inline bool hw_spinlock_has_waiters(const volatile int *lock)
{
	return *lock < 0;
}
