/** @file Where functions start and end, by the unwind tables. libdw knows, but does not tell. */
#pragma once
#include "base/vector.h"

#include <libelf.h>

/** ELF addresses: the range of one FDE, or else all the code between two. */
struct hw_function {
	uint64_t start, end;
	bool has_cfi;
};

struct hw_functions {
	HW_VEC(struct hw_function) sorted;
};

/** Reads .eh_frame and .debug_frame, each up to its first damage. */
void hw_functions_init(struct hw_functions *functions, Elf *elf);
void hw_functions_deinit(struct hw_functions *functions);
struct hw_function hw_functions_find(const struct hw_functions *functions, uint64_t elf_addr);

static inline bool hw_function_holds(const struct hw_function *function, uint64_t elf_addr)
{
	return elf_addr >= function->start && elf_addr < function->end;
}
