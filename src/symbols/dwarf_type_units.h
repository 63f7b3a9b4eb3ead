/** @file Finds the types that `-fdebug-types-section` moves to units of their own. */
#pragma once
#include "symbols/dwarf_unit.h"

/** A zeroed one is empty. */
struct hw_type_units {
	struct hw_dwarf_file *debug_types; ///< Owned. NULL until the first search.
	HW_VEC(struct hw_unit *) units;
	struct hw_map by_signature;
};

/** Reads the entry of the type with that signature, from the file's own sections only. */
bool hw_type_units_find(struct hw_type_units *types, struct hw_dwarf_file *file, uint64_t signature,
			struct hw_die *ret);
void hw_type_units_deinit(struct hw_type_units *types);
