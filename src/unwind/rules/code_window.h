/** @file Reads the machine code of a binary, which is only needed where CFI falls short. */
#pragma once
#include "binary/binary.h"
#include "binary/cpu.h"
#include "binary/pe/pe_file.h"

/** A window that moves over the code. Set `binary` and zero the rest. */
struct hw_code {
	const struct hw_binary *binary;
	uint64_t elf_addr;
	size_t size;
	bool truncated; ///< The file no longer held some code that its headers promise.
	uint8_t bytes[1024];
};

/** A bit for each register that the binary's functions hand back as they got it. */
static inline uint32_t hw_code_callee_saved(const struct hw_code *code)
{
	return hw_binary_is_pe(code->binary) ? HW_CALLEE_SAVED_ON_WINDOWS : HW_CALLEE_SAVED;
}

/** Up to `size` bytes, fewer where the code ends. They last until the next call. */
size_t hw_code_read(struct hw_code *code, uint64_t elf_addr, size_t size, const uint8_t **ret);

bool hw_code_decode(struct hw_code *code, uint64_t elf_addr, struct hw_insn *ret);

/** Whether a call instruction ends at `elf_addr`, and its target. */
bool hw_code_call_before(struct hw_code *code, uint64_t elf_addr, struct hw_target *ret);

/** What is taken for one function: one entry of the unwind tables, or all the code between two. */
struct hw_extent {
	uint64_t start, end; ///< ELF addresses.
	bool has_cfi;
};

static inline bool hw_extent_holds(const struct hw_extent *function, uint64_t elf_addr)
{
	return elf_addr >= function->start && elf_addr < function->end;
}
