/** @file The addresses that DWARF entries cover, less those of code that the linker discarded. */
#pragma once
#include "symbols/dwarf/unit.h"

/**
 * Linkers give discarded code the address 0, 1, -1 or -2, and gold adds the offset within the
 * section to 0. `code` is the binary's executable addresses.
 */
static inline bool hw_is_live_code(const hw_address_ranges *code, uint64_t addr)
{
	return addr > 1 && hw_ranges_find(code, addr);
}

/** Appends the entry's ranges with that id, in the order written: the entry point's is first. */
void hw_die_ranges(const struct hw_die *die, const hw_address_ranges *code, uint32_t id,
		   hw_address_ranges *ret);

/** Which compile unit has the code at an address. A zeroed index is empty. */
struct hw_unit_index {
	hw_address_ranges ranges; ///< The id indexes `offsets`.
	HW_VEC(uint64_t) offsets;
	struct hw_map id_by_offset;
	bool has_aranges, has_all_units;
};

/** The unit with code at the address, or NULL. */
struct hw_unit *hw_unit_index_find(struct hw_unit_index *index, struct hw_dwarf_file *file,
				   const hw_address_ranges *code, uint64_t elf_addr);
void hw_unit_index_deinit(struct hw_unit_index *index);
