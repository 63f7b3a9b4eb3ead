/** @file Reads binaries in the ELF format, and gives what only that format has. */
#pragma once
#include "binary/binary.h"

#include <gelf.h>

/** libelf's handle, which the binary owns. */
static inline Elf *hw_elf_handle(const struct hw_binary *binary)
{
	return binary->reader;
}

static inline Elf_Scn *hw_elf_section_handle(const struct hw_binary *binary,
					     const struct hw_binary_section *section)
{
	return elf_getscn(hw_elf_handle(binary), (size_t)(section - binary->sections.at));
}

/** The first section of that SHT_ type, or NULL. */
const struct hw_binary_section *hw_elf_section_of_type(const struct hw_binary *binary,
						       uint32_t type);
/** A section's contents, which the binary owns; NULL if `section` is NULL or cannot be read. */
Elf_Data *hw_elf_data(const struct hw_binary *binary, const struct hw_binary_section *section);
/** From the string table with that section number; NULL if it is not there. */
const char *hw_elf_text(const struct hw_binary *binary, size_t section, size_t offset);
