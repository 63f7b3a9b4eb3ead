/** @file A small Windows DLL with a function for each kind of frame, for tests and as a seed. */
#pragma once
#include "pe_builder.h"

enum {
	START,
	PLAIN,
	PLAIN_NEXT,
	FRAMED,
	PLAIN_FAR,
	LARGE,
	SYSTEM_CALL,
	BARE,
	NO_CODES,
	CALLS_NO_CODES,
	INTERRUPT,
	DISPATCHER,
	JUMPS,
	VERSION_2,
	DAMAGED,
	THUNK,
	CALLS_IMPORTS,
	FOLDED,
	KEEPS_SP,
};

#define NO_FRAME PE_BYTES("\1\0\0\0")
/** After a prologue of `sub $40, %rsp`. */
#define SMALL_FRAME PE_BYTES("\1\4\1\0\4\x42")

static const struct pe_function pe_functions[] = {
	// sub $40, %rsp; call *%rax
	[START] = {.code = PE_BYTES("\x48\x83\xec\x28\xff\xd0"),
		   .info = SMALL_FRAME,
		   .exported = "RtlUserThreadStart"},
	// push %rsi; sub $16, %rsp; call *%rax; add $16, %rsp; pop %rsi; vzeroupper; ret
	[PLAIN] = {.code = PE_BYTES(
			   "\x56\x48\x83\xec\x10\xff\xd0\x48\x83\xc4\x10\x5e\xc5\xf8\x77\xc3"),
		   .info = PE_BYTES("\1\5\2\0\5\x12\1\x60"),
		   .exported = "plain"},
	// mov %rdi, 8(%rsp); call *%rax
	[PLAIN_NEXT] = {.code = PE_BYTES("\x48\x89\x7c\x24\x08\xff\xd0"),
			.info = PE_BYTES("\x21\5\2\0\5\x74\1\0"),
			.parent = PE_RVA(PLAIN)},
	// push %rdi; sub $16, %rsp; lea 16(%rsp), %rdi; sub %rcx, %rsp; call *%rax
	[FRAMED] = {.code = PE_BYTES(
			    "\x57\x48\x83\xec\x10\x48\x8d\x7c\x24\x10\x48\x29\xcc\xff\xd0"),
		    .info = PE_BYTES("\1\x0a\3\x17\x0a\3\5\x12\1\x70")},
	// call *%rax
	[PLAIN_FAR] = {.code = PE_BYTES("\xff\xd0"),
		       .info = PE_BYTES("\x21\0\0\0"),
		       .parent = PE_RVA(PLAIN_NEXT)},
	// push %rbx; call *%r11, as to probe the stack; sub %rax, %rsp, by 144; call *%rax
	[LARGE] = {.code = PE_BYTES("\x53\x41\xff\xd3\x48\x29\xc4\xff\xd0"),
		   .info = PE_BYTES("\1\7\3\0\7\1\x12\0\1\x30")},
	// jne +3; syscall; ret; int $0x2e; ret. Then a function that is not exported: nop; ret
	[SYSTEM_CALL] = {.code = PE_BYTES("\x75\3\x0f\x05\xc3\xcd\x2e\xc3\x90\xc3"),
			 .exported = "NtWait",
			 .also_exported = "ZwWait"},
	// push %rcx; nop; pop %rcx; ret
	[BARE] = {.code = PE_BYTES("\x51\x90\x59\xc3")},
	// mov %rsp, %rax; and $-64, %rsp; nop; mov %rax, %rsp; ret. It has a handler.
	[NO_CODES] = {.code = PE_BYTES("\x48\x89\xe0\x48\x83\xe4\xc0\x90\x48\x89\xc4\xc3"),
		      .info = PE_BYTES("\x09\0\0\0\0\0\0\0")},
	// sub $40, %rsp; call NO_CODES; call PLAIN
	[CALLS_NO_CODES] = {.code = PE_BYTES(
				    "\x48\x83\xec\x28\xe8\xb7\xff\xff\xff\xe8\xf2\xfd\xff\xff"),
			    .info = SMALL_FRAME},
	// call *%rax, with 8 bytes, an error code and a machine frame above.
	[INTERRUPT] = {.code = PE_BYTES("\xff\xd0"), .info = PE_BYTES("\1\0\2\0\0\2\0\x1a")},
	// nop; call *%rax, with a made-up frame at %rbp, as in Wine.
	[DISPATCHER] = {.code = PE_BYTES("\x90\xff\xd0"),
			.info = PE_BYTES("\1\1\2\5\1\3\1\x50"),
			.exported = "KiUserApcDispatcher"},
	// push %rsi; jmp PLAIN_FAR; jmp PLAIN; jmp *%rax; rex.W jmp *%rax; pop %rsi; jmp *%rax
	[JUMPS] = {.code = PE_BYTES(
			   "\x56\xe9\xfa\xfd\xff\xff\xe9\x35\xfd\xff\xff\xff\xe0\x48\xff\xe0\x5e"
			   "\xff\xe0"),
		   .info = PE_BYTES("\1\1\1\0\1\x60")},
	// push %rax; call *%rax; pop %rcx; ret
	[VERSION_2] = {.code = PE_BYTES("\x50\xff\xd0\x59\xc3"),
		       .info = PE_BYTES("\2\1\3\0\2\x16\0\6\1\2")},
	// call *%rax, with an operation that does not exist.
	[DAMAGED] = {.code = PE_BYTES("\xff\xd0"), .info = PE_BYTES("\1\0\1\0\0\x0f")},
	// jmp *Sleep
	[THUNK] = {.code = PE_BYTES("\xff\x25\x1a\5\0\0")},
	// call THUNK; call *Later; rex.W jmp *Sleep
	[CALLS_IMPORTS] = {.code = PE_BYTES(
				   "\xe8\xbb\xff\xff\xff\xff\x15\xed\4\0\0\x48\xff\x25\xce\4\0\0"),
			   .info = NO_FRAME},
	// jmp +0; mov 8(%rsp), %rax; nop; mov %rax, %rsp; ret. It has a handler.
	[KEEPS_SP] = {.code = PE_BYTES("\xeb\0\x48\x8b\x44\x24\x08\x90\x48\x89\xc4\xc3"),
		      .info = PE_BYTES("\x09\0\0\0\0\0\0\0")},
	// ret
	[FOLDED] = {.code = PE_BYTES("\xc3"),
		    .info = NO_FRAME,
		    .exported = "one",
		    .also_exported = "other"},
};

static const struct pe_symbol pe_symbols[] = {
	{"_ZN2ns6framedEv", PE_RVA(FRAMED), false},
	{"bare", PE_RVA(BARE), true},
	{"Sleep", PE_RVA(THUNK), false},
	{"__data_start__", PE_DATA, false},
	{"cache", PE_DATA, false},
	{"exactly8", PE_DATA + 0x40, true},
	{".data", PE_DATA + 0x50, true},
};

/** With symbols it is as mingw leaves it, and without as Microsoft's linker does. */
static inline hw_buffer build_pe_program(bool has_symbols)
{
	return build_pe(&(struct pe_plan){pe_functions, HW_COUNT(pe_functions), pe_symbols,
					  has_symbols ? HW_COUNT(pe_symbols) : 0, has_symbols});
}
