/** @file The stretch of code that is taken for one function. */
#pragma once
#include "base/memory.h"

/** ELF addresses: the range of one entry of the unwind tables, or else all the code between two. */
struct hw_extent {
	uint64_t start, end;
	bool has_cfi;
};

static inline bool hw_extent_holds(const struct hw_extent *function, uint64_t elf_addr)
{
	return elf_addr >= function->start && elf_addr < function->end;
}
