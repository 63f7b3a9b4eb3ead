/** @file Recognizes the stubs of x86-64 linkers and C libraries that follow no convention. */
#pragma once
#include "unwind/rules/code_window.h"

/** The bytes that a PLT has pushed for the lazy binder, if `jump` at `elf_addr` goes to it. */
int32_t hw_stub_binder_arguments(struct hw_code *code, uint64_t elf_addr,
				 const struct hw_insn *jump);

/** Whether a PLT entry starts at `elf_addr`, and the pointer that it jumps through. */
bool hw_stub_is_plt_entry(struct hw_code *code, uint64_t elf_addr, struct hw_target *ret);

/** Whether this is just after a clone call, where a new thread still has an empty stack. */
bool hw_stub_follows_clone(struct hw_code *code, uint64_t elf_addr);

/** Whether the registers, at such an address, are the new thread's. */
static inline bool hw_stub_is_clone_child(const struct hw_regs *regs)
{
	return regs->known & 1U << HW_REG_RAX && regs->value[HW_REG_RAX] == 0;
}

/** Whether this is in the code that makecontext has a coroutine's function return to. */
bool hw_stub_is_context_end(struct hw_code *code, uint64_t elf_addr);

/** Whether `elf_addr` is in start-up code at `entry`, such as the dynamic linker's. */
bool hw_stub_is_process_start(struct hw_code *code, uint64_t entry, uint64_t elf_addr);
