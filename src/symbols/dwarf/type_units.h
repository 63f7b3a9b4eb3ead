/** @file Finds the types that `-fdebug-types-section` moves to units of their own. */
#pragma once
#include "symbols/dwarf/unit.h"

/** A zeroed one is empty. */
struct hw_type_units {
	struct hw_dwarf_file *debug_types; ///< Owned. NULL until it is needed.
	bool is_indexed;
	HW_VEC(struct hw_unit *) units;
	struct hw_map by_signature;
};

/** DWARF 4's .debug_types, as a file of its own, which is empty if there is no such section. */
struct hw_dwarf_file *hw_type_units_section(struct hw_type_units *types, struct hw_binary *elf);
/** Reads the entry of the type with that signature, from the file's own sections only. */
bool hw_type_units_find(struct hw_type_units *types, struct hw_dwarf_file *file, uint64_t signature,
			struct hw_die *ret);
void hw_type_units_deinit(struct hw_type_units *types);
