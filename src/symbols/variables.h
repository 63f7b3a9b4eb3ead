/** @file Names the locks in a binary's static data as a programmer would write them. */
#pragma once
#include "symbols/symbols.h"

struct hw_variable_query {
	uint64_t elf_addr;  ///< Of a lock, or of a word within one.
	uint64_t hint_addr; ///< Code in the same binary that used it, or 0.
	bool is_urgent;	    ///< Worth a search of all units.

	// The results, which live as long as the symbols.
	const char *name; ///< `cache.shards[3].lock`, `cache+0x88` without its type, or NULL.
	const char *file; ///< Where the variable is declared, or "".
	uint32_t line;	  ///< Or 0.
};

/** Fills in the results. Ask everything at once: each call may walk all units. */
void hw_symbols_name_variables(struct hw_symbols *symbols, struct hw_variable_query *queries,
			       size_t count);
