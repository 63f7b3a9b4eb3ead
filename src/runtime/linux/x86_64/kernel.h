/** @file How Linux on x86-64 takes system calls and delivers signals. */
#pragma once
#include "runtime/x86_64/cpu.h"
#include "runtime/x86_64/entries.h"
#include "wire/linux/call_numbers.h"

#include <linux/audit.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <time.h>
#include <ucontext.h>

static inline struct hw_wire_regs hw_regs_of_context(const ucontext_t *context)
{
	const uint64_t *saved = (const uint64_t *)context->uc_mcontext.gregs;
	return (struct hw_wire_regs){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP],
				     saved[REG_RBX], saved[REG_R12], saved[REG_R13],
				     saved[REG_R14], saved[REG_R15]};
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

/** How a seccomp filter knows this CPU. */
#define HW_AUDIT_ARCH AUDIT_ARCH_X86_64

/** Whether the code has `syscall` straight after a move of that number to EAX or RAX. */
static inline bool hw_code_makes_call(const char *start, const char *end, uint32_t number)
{
	enum { SIZE = 6, SYSCALL_OPCODE = 0x050f };
	uint64_t wanted = (uint64_t)SYSCALL_OPCODE << 32 | number, last = 0;
	for (const volatile char *at = start; at < end; at++) {
		last = last >> 8 | (uint64_t)(uint8_t)*at << 8 * (SIZE - 1);
		if (last == wanted)
			return true;
	}
	return false;
}

/** Asks by Valgrind's client request: instructions that do nothing on a real CPU. */
static inline bool hw_is_under_valgrind(void)
{
	enum { RUNNING_ON_VALGRIND = 0x1001 };
	uint64_t request[6] = {RUNNING_ON_VALGRIND}, answer = 0;
	__asm__ volatile("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
			 "xchgq %%rbx, %%rbx"
			 : "+d"(answer)
			 : "a"(request)
			 : "cc", "memory");
	return answer;
}

#define HW_ROUTE(number, hook) "cmpl $" HW_TEXT_OF(number) ", %edi\nje " #hook "\n"
/** Defines `syscall`, which follows its HW_ROUTEs, and else jumps to where `next` points. */
#define HW_DEFINE_SYSCALL(routes, next) \
	HW_ASM_FUNCTION("syscall", "endbr64\n" routes "jmp *" #next "(%rip)")

/** As rt_sigaction takes it. With HW_RESTORER, the handler returns to `restorer`. */
struct hw_kernel_action {
	void (*handler)(int signal_number, siginfo_t *info, void *context);
	unsigned long flags;
	void (*restorer)(void);
	unsigned long mask;
};

enum { HW_RESTORER = 0x04000000 };

/** Defines a restorer. A stack that is walked from the handler ends there. */
#define HW_DEFINE_SIGNAL_RETURN(name)                                                 \
	__attribute__((visibility("hidden"))) void name(void);                        \
	__asm__(".pushsection .text\n.cfi_startproc\n.cfi_undefined rip\nnop\n" #name \
		":\nmovq $15, %rax\nsyscall\n.cfi_endproc\n.popsection")

enum hw_interruption { HW_IN_USER_MODE, HW_AFTER_SYSTEM_CALL, HW_MAYBE_AFTER_FAULT };

/** `syscall` leaves its return address in RCX. A fault sets RF, but so does a paused `rep`. */
static inline enum hw_interruption hw_interruption_of(const ucontext_t *context)
{
	enum { RESUME_FLAG = 1 << 16 };
	const greg_t *saved = context->uc_mcontext.gregs;
	return saved[REG_RCX] == saved[REG_RIP] ? HW_AFTER_SYSTEM_CALL
	       : saved[REG_EFL] & RESUME_FLAG	? HW_MAYBE_AFTER_FAULT
						: HW_IN_USER_MODE;
}

/** The stack pointer that a jump would restore. glibc scrambles it with a key in the thread. */
static inline uintptr_t hw_jump_target(const jmp_buf buffer)
{
	enum { SAVED_SP = 6 };
	uintptr_t sp = (uintptr_t)buffer->__jmpbuf[SAVED_SP];
	__asm__("rorq $17, %0; xorq %%fs:0x30, %0" : "+r"(sp) : : "cc");
	return sp;
}

/** glibc's spin lock is 1 when free, and each thread that wants it takes 1 off. */
static inline bool hw_spinlock_has_waiters(const volatile int *lock)
{
	return *lock < 0;
}
