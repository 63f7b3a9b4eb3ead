/** @file Answers questions about addresses from a binary's DWARF, wherever that is kept. */
#pragma once
#include "symbols/common/debug_source.h"
#include "symbols/common/functions.h"
#include "symbols/dwarf/names.h"
#include "symbols/files/debug_file.h"
#include "symbols/tables/symtab.h"

struct hw_debug_info;

/** How far a pass over all units has come. A zeroed one is at the start. */
struct hw_unit_pass {
	uint64_t info_offset, types_offset;
};

/** Borrows all its arguments. `elf` is the binary or its debug file. */
struct hw_debug_info *hw_debug_info_create(struct hw_binary *elf,
					   const struct hw_debug_search *search,
					   struct hw_symtab *symtab,
					   struct hw_functions *functions);
/** For an hw_debug_info. */
extern const struct hw_debug_reader hw_dwarf_reader;

/**
 * Sets the frame's file and line from the unit's sequence that begins nearest below the function's
 * own line, if any does. Returns how many sequences share the address. `unit` may be NULL.
 */
size_t hw_debug_info_folded_line(struct hw_debug_info *info, struct hw_unit *unit,
				 const struct hw_symbol_function *function, uint64_t elf_addr,
				 struct hw_symbol_frame *ret);

// For those who read entries themselves. Split units are joined.

/** The unit with the code at an address, or NULL. */
struct hw_unit *hw_debug_info_unit_at(struct hw_debug_info *info, uint64_t elf_addr);
/** Reads the entry of the compiled function at an address, if there is one. */
bool hw_debug_info_function_at(struct hw_debug_info *info, uint64_t elf_addr, struct hw_die *ret);
/** The function that is declared so; NULL if it has no name. */
const struct hw_symbol_function *hw_debug_info_function(struct hw_debug_info *info,
							const struct hw_declaration *declaration);
/** NULL at the end. */
struct hw_unit *hw_debug_info_next_unit(struct hw_debug_info *info, struct hw_unit_pass *pass);
/** Like hw_die_follow, and into type units too. */
bool hw_debug_info_follow(struct hw_debug_info *info, const struct hw_die *die,
			  enum hw_attribute attribute, struct hw_die *ret);
/** The path of the declaration's file, or "". */
const char *hw_debug_info_file(struct hw_debug_info *info,
			       const struct hw_declaration *declaration);
