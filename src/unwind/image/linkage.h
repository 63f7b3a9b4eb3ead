/** @file The names by which a file calls into others, and they into it. Read on first use. */
#pragma once
#include "base/interner.h"

#include <libelf.h>

struct hw_export {
	uint64_t elf_addr;
	uint32_t next;	  ///< Another version of the same name, or HW_NONE.
	bool is_resolver; ///< An indirect function: the code that runs is elsewhere.
};

/** Starts zeroed. */
struct hw_linkage {
	bool loaded;
	struct hw_interner names;
	struct hw_map imports;	    ///< From the address of a pointer to the id of a name.
	struct hw_map first_export; ///< By the id of a name.
	HW_VEC(struct hw_export) exports;
};

void hw_linkage_deinit(struct hw_linkage *linkage);

/** The function that the dynamic linker puts in the pointer at `elf_addr`, or NULL. */
const char *hw_linkage_import(struct hw_linkage *linkage, Elf *elf, uint64_t elf_addr);

/** The index in `exports` of the first function of that name, or HW_NONE. */
uint32_t hw_linkage_export(struct hw_linkage *linkage, Elf *elf, const char *name);
