/**
 * @file Names the variants of indirect functions (ifuncs). libc exports only the resolver of
 * `memcpy`, which returns one of a dozen unexported functions when the program is loaded.
 */
#pragma once
#include "symbols/tables/symtab.h"

/** To a finished table, adds a symbol for each unnamed function that a resolver can return. */
void hw_symtab_add_variants(struct hw_symtab *symtab, struct hw_binary *binary,
			    const hw_address_ranges *unwind_table);
