/** @file Where functions start and end, by the unwind tables. libdw knows, but does not tell. */
#pragma once
#include "base/vector.h"

#include <libelf.h>

/** ELF addresses: the range of one FDE, or else all the code between two. */
struct hw_extent {
	uint64_t start, end;
	bool has_cfi;
};

struct hw_extents {
	HW_VEC(struct hw_extent) sorted;
};

/** Reads .eh_frame and .debug_frame, less the entries that are damaged. */
void hw_extents_init(struct hw_extents *functions, Elf *elf);
void hw_extents_deinit(struct hw_extents *functions);
struct hw_extent hw_extents_find(const struct hw_extents *functions, uint64_t elf_addr);

static inline bool hw_extent_holds(const struct hw_extent *function, uint64_t elf_addr)
{
	return elf_addr >= function->start && elf_addr < function->end;
}
