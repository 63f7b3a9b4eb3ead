/**
 * @file Keeps a wrapper of a system call from costing a mispredicted return.
 *
 * The kernel overwrites the CPU's record of where returns go. So each return from a frame that was
 * open during a system call is mispredicted, for about 10 ns. A wrapper therefore enters the real
 * function by a jump and leaves by one, and only the real function returns. Use the two together,
 * so that the CPU sees as many returns as calls.
 */
#pragma once
#include "runtime/x86_64/entries.h"

register unsigned long hw_rsp __asm__("rsp");

/** Calls a function of up to six integers or pointers, from one that also makes ordinary calls. */
#define HW_CALL_BY_JUMP(function, ...) HW_WITH_SIX(function, __VA_ARGS__, 0, 0, 0, 0, 0)
#define HW_WITH_SIX(function, a, b, c, d, e, f, ...)                                             \
	hw_call_by_jump((long)(function), (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), \
			(long)(f))

__attribute__((always_inline)) static inline long hw_call_by_jump(long function, long a, long b,
								  long c, long d, long e, long f)
{
	register long fifth __asm__("r8") = e;
	register long sixth __asm__("r9") = f;
	// To name the stack pointer keeps this after the code that makes the caller's frame.
	__asm__ volatile(
		"leaq 1f(%%rip), %%r11\n\t"
		"pushq %%r11\n\t"
		"jmp *%%rax\n\t"
		"call *%%rax\n" // Never run. Unwinders expect a call before a return address.
		"1:"
		: "+a"(function), "+D"(a), "+S"(b), "+d"(c), "+c"(d), "+r"(fifth), "+r"(sixth),
		  "+r"(hw_rsp)
		:
		: "r10", "r11", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
		  "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc",
		  "memory");
	return function;
}

/** Gives `result` back. As a tail call, it is its caller's return. */
__attribute__((visibility("hidden"))) long hw_return_by_jump(long result);
// clang-format off
#define HW_DEFINE_RETURN_BY_JUMP                                                     \
	HW_ASM_FUNCTION("hw_return_by_jump", ".hidden hw_return_by_jump\n"           \
		"movq %rdi, %rax\n" HW_POP(rcx) ".cfi_register %rip, %rcx\nnotrack jmp *%rcx")
// clang-format on
