/** @file A question about an address in a binary's static data, with room for its answer. */
#pragma once
#include "base/memory.h"

struct hw_variable_query {
	uint64_t elf_addr;  ///< Of a lock, or of a word within one.
	uint64_t hint_addr; ///< Code in the same binary that used it, or 0.

	// The results, which live as long as the symbols.
	const char *name; ///< `cache.shards[3].lock`, `cache+0x88` without its type, or NULL.
	const char *file; ///< Where the variable is declared, or "".
	uint32_t line;	  ///< Or 0.
};
