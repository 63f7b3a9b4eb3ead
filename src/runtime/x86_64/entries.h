/** @file The x86-64 code that passes on a call, whatever its arguments. */
#pragma once

// clang-format off
#define HW_ASM_FUNCTION(name, code)                                                        \
	__asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.type " name ", @function\n" \
		name ":\n.cfi_startproc\n" code "\n.cfi_endproc\n"                         \
		".size " name ", . - " name "\n.popsection");

/** Defines `symbol`, which goes to the switch with the address of `tag`. */
#define HW_DEFINE_ENTRY(symbol, tag) \
	HW_ASM_FUNCTION(symbol, "endbr64\nleaq " tag "(%rip), %r11\njmp hw_entry_switch")

/** Defines `symbol`, which goes where the first word of `tag` points, with the address of `tag`. */
#define HW_DEFINE_JUMP(symbol, tag) \
	HW_ASM_FUNCTION(symbol, "endbr64\nleaq " tag "(%rip), %r11\njmp *(%r11)")

#define HW_PUSH(reg) "pushq %" #reg "\n.cfi_adjust_cfa_offset 8\n"
#define HW_POP(reg) "popq %" #reg "\n.cfi_adjust_cfa_offset -8\n"
/**
 * Calls `route(tag, arguments, return address)` and jumps to what that returns, so that the target
 * sees the program's own call. No entry point takes a floating-point argument.
 */
#define HW_DEFINE_SWITCH(name, route)                                                        \
	HW_ASM_FUNCTION(name, ".hidden " name "\nendbr64\n"                                  \
		HW_PUSH(rax) HW_PUSH(r9) HW_PUSH(r8) HW_PUSH(rcx) HW_PUSH(rdx) HW_PUSH(rsi)  \
		HW_PUSH(rdi)                                                                 \
		"movq %r11, %rdi\nmovq %rsp, %rsi\nmovq 56(%rsp), %rdx\n"                    \
		"call " #route "\nmovq %rax, %r11\n"                                         \
		HW_POP(rdi) HW_POP(rsi) HW_POP(rdx) HW_POP(rcx) HW_POP(r8) HW_POP(r9)        \
		HW_POP(rax) "jmp *%r11")

enum { HW_STUB_SIZE = 16 };
#define HW_TEXT_OF(number) HW_AS_IT_STANDS(number)
#define HW_AS_IT_STANDS(number) #number
/** Defines `count` functions from `name` on. Each calls `target(its argument, its number)`. */
#define HW_DEFINE_STUBS(name, count, target)                                               \
	HW_ASM_FUNCTION(#name,                                                             \
		".hidden " #name "\n.set .Lstub, 0\n.rept " HW_TEXT_OF(count) "\n"         \
		"endbr64\nmovl $.Lstub, %esi\njmp " #target "\n.p2align 4\n"               \
		".set .Lstub, .Lstub + 1\n.endr")
// clang-format on
