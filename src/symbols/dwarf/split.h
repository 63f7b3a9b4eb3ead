/** @file Joins a skeleton unit to its entries in a .dwo or .dwp file. Zeroed is empty. */
#pragma once
#include "symbols/dwarf/unit.h"
#include "symbols/files/debug_file.h"

struct hw_split_files {
	HW_VEC(struct hw_dwarf_file *) files; ///< Owned, with their ELF files. Packages are first.
	size_t package_count;
	bool has_packages;
	bool has_warned; ///< A build has thousands of units, and one warning says it all.
};

/** The unit with the entries of `unit`: its split unit if it has one that is found, else itself. */
struct hw_unit *hw_split_files_join(struct hw_split_files *split,
				    const struct hw_debug_search *search, struct hw_unit *unit);
void hw_split_files_deinit(struct hw_split_files *split);
