/**
 * @file The variables and classes of the units read so far. A caller looks something up, and reads
 * further units for as long as it is worth it. No unit is read twice.
 */
#pragma once
#include "symbols/dwarf/debug_info.h"

struct hw_catalog_entry {
	struct hw_unit *unit;
	uint64_t offset;
	uint32_t same_name; ///< An earlier entry with this name, or HW_NONE.
};

/** Entries by name. Names are read at the first lookup, which most recordings never make. */
struct hw_named_entries {
	HW_VEC(struct hw_catalog_entry) entries;
	size_t named_count;
	struct hw_interner names;
	hw_ids last_by_name;
};

/** Set the first two members, and zero the rest. */
struct hw_catalog {
	struct hw_debug_info *info;
	const hw_address_ranges *code;
	struct hw_map seen_units;
	struct hw_unit_pass pass;
	HW_VEC(struct hw_catalog_entry) variables;
	struct hw_map variable_by_addr;
	struct hw_named_entries externs, classes;
};

void hw_catalog_deinit(struct hw_catalog *catalog);

/** Reads the units that describe the code at an address. */
void hw_catalog_read_unit_at(struct hw_catalog *catalog, uint64_t elf_addr);
/** Reads one more unit. False once all are read. */
bool hw_catalog_read_more(struct hw_catalog *catalog);

/** The definition of the variable that starts at the address. */
bool hw_catalog_variable(struct hw_catalog *catalog, uint64_t elf_addr, struct hw_die *ret);
/** The declaration last read of the external variable with this symbol. */
bool hw_catalog_extern(struct hw_catalog *catalog, const char *symbol, struct hw_die *ret);
/**
 * The definition of a class that one unit only declares. C++ compilers describe a class just where
 * they emit its virtual table or constructor. This reads on until it is found.
 */
bool hw_catalog_class(struct hw_catalog *catalog, const struct hw_die *declared,
		      struct hw_die *ret);

static inline bool hw_is_class_tag(uint32_t tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}
