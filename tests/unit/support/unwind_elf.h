/** @file Builds small ELF files, with the code and the CFI that a test spells out. */
#pragma once
#include "memory_file.h"

#include "base/buffer.h"
#include "base/interner.h"
#include "unwind/image/image.h"

#include <elf.h>

#define BYTES(literal)                       \
	{                                    \
		literal, sizeof(literal) - 1 \
	}

enum { TEXT_ADDR = 0x1000, FUNCTION_SIZE = 0x40 };

/** Function n lies at TEXT_ADDR + n * FUNCTION_SIZE, and is padded with traps. */
struct test_function {
	struct hw_bytes code;
	struct hw_bytes cfi; ///< What follows the usual CIE. With none, there is no FDE.
	bool is_signal;
};

static inline void add_u32(hw_buffer *file, size_t value)
{
	hw_buffer_add(file, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

static inline void add_fde(hw_buffer *file, size_t elf_addr, const struct test_function *function)
{
	// Addresses are 4 bytes and relative. CFA = SP + 8, and the return address is below it.
	static const struct hw_bytes cies[] = {
		BYTES("\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1"),
		BYTES("\0\0\0\0\1zRS\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1"),
	};
	size_t cie_offset = file->count;
	add_u32(file, cies[function->is_signal].size);
	hw_buffer_add(file, cies[function->is_signal].at, cies[function->is_signal].size);
	add_u32(file, 3 * sizeof(uint32_t) + 1 + function->cfi.size);
	add_u32(file, file->count - cie_offset);
	add_u32(file, elf_addr - file->count);
	add_u32(file, FUNCTION_SIZE);
	hw_buffer_add(file, "", 1);
	hw_buffer_add(file, function->cfi.at, function->cfi.size);
}

static inline Elf64_Ehdr elf_header(size_t segment_count)
{
	return (Elf64_Ehdr){
		.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
		.e_type = ET_DYN,
		.e_machine = EM_X86_64,
		.e_version = EV_CURRENT,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phoff = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = (uint16_t)segment_count,
		.e_shentsize = sizeof(Elf64_Shdr),
	};
}

/** In this file, offsets and addresses are the same. */
static inline hw_buffer build_elf(const struct test_function *functions, size_t count)
{
	hw_buffer file = {0};
	hw_vec_extend(&file, TEXT_ADDR, 0);
	for (size_t i = 0; i < count; i++) {
		hw_buffer_add(&file, functions[i].code.at, functions[i].code.size);
		hw_vec_extend(&file, TEXT_ADDR + (i + 1) * FUNCTION_SIZE, 0xcc);
	}
	size_t tables = file.count;
	for (size_t i = 0; i < count; i++)
		if (functions[i].cfi.at)
			add_fde(&file, TEXT_ADDR + i * FUNCTION_SIZE, &functions[i]);
	add_u32(&file, 0);

	static const char names[] = "\0.eh_frame";
	Elf64_Shdr sections[] = {
		{0},
		{1, SHT_PROGBITS, SHF_ALLOC, tables, tables, file.count - tables, 0, 0, 1, 0},
		{0, SHT_STRTAB, 0, 0, file.count, sizeof(names), 0, 0, 1, 0},
	};
	hw_buffer_add(&file, names, sizeof(names));
	size_t text_size = tables - TEXT_ADDR;
	Elf64_Phdr text = {PT_LOAD, PF_X, TEXT_ADDR, TEXT_ADDR, 0, text_size, text_size, 0x1000};
	Elf64_Ehdr header = elf_header(1);
	header.e_shoff = file.count;
	header.e_shnum = HW_COUNT(sections);
	header.e_shstrndx = 2;
	hw_buffer_add(&file, sections, sizeof(sections));
	memcpy(file.at, &header, sizeof(header));
	memcpy(file.at + sizeof(header), &text, sizeof(text));
	return file;
}
