/** @file The stubs through which a binary calls other libraries. A zeroed table is empty. */
#pragma once
#include "symbols/elf/symtab.h"

struct hw_plt {
	hw_address_ranges stubs; ///< The id indexes `targets`.
	hw_texts targets;
	struct hw_map by_slot; ///< Into `targets`, for calls that pass through no stub.
};

/** Whether the address is in a section of stubs; cheap, and needs no hw_plt. */
bool hw_plt_holds(const struct hw_binary *binary, uint64_t elf_addr);
/** The symbol table names the targets of ifuncs. */
void hw_plt_init(struct hw_plt *plt, struct hw_binary *binary, const struct hw_symtab *symtab);
void hw_plt_deinit(struct hw_plt *plt);
