/** @file Gives a size to functions of which a PE file or its PDB tells only the address. */
#pragma once
#include "symbols/tables/symtab.h"

/** Ends the symbols from `first` on, or leaves those with unwind entries to hw_symtab_finish. */
void hw_symtab_end_leaves(struct hw_symtab *symtab, size_t first, const struct hw_binary *binary,
			  const hw_address_ranges *extents);
