/** @file The stubs through which a binary calls other libraries: ELF's PLT, and the thunks of
 * a PE file's imports. A zeroed table is empty.
 */
#pragma once
#include "symbols/tables/symtab.h"

struct hw_plt {
	hw_address_ranges stubs; ///< The id indexes `targets`. Thunks are not listed.
	hw_texts targets;
	struct hw_map by_slot; ///< Into `targets`, for calls that pass through no stub.
};

/** Whether the address is in a section of stubs, or at a thunk; cheap, and needs no hw_plt. */
bool hw_plt_holds(const struct hw_binary *binary, uint64_t elf_addr);
/** The symbol table names the targets of ifuncs. */
void hw_plt_init(struct hw_plt *plt, struct hw_binary *binary, const struct hw_symtab *symtab);
void hw_plt_deinit(struct hw_plt *plt);
/** The stub at the address, as in `stubs`; zeroed if there is none. */
struct hw_address_range hw_plt_find(const struct hw_plt *plt, const struct hw_binary *binary,
				    uint64_t elf_addr);
