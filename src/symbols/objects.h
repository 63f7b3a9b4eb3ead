/** @file The variables in a binary's symbol tables. A zeroed table is empty. */
#pragma once
#include "base/buffer.h"
#include "symbols/elf_file.h"

struct hw_object {
	const char *name; ///< As the linker has it; owned by the ELF file.
	uint64_t start, size;
	bool is_local;
};

struct hw_objects {
	HW_VEC(struct hw_object) items;
	hw_address_spans spans;
};

/** Reads the tables of a binary and of its debug file, which may be the same. Both outlive it. */
void hw_objects_init(struct hw_objects *objects, const struct hw_elf *binary,
		     const struct hw_elf *debug);
void hw_objects_deinit(struct hw_objects *objects);

/** The object that holds the address, or NULL. Among aliases, the one a programmer would use. */
const struct hw_object *hw_objects_find(const struct hw_objects *objects, uint64_t elf_addr);

/** Appends what the source calls the variable with this symbol. */
void hw_add_variable_name(hw_buffer *out, const char *symbol);
