/** @file An ELF file's imports and exports, from its dynamic symbols and relocations. */
#pragma once
#include "binary/binary.h"

void hw_elf_read_imports(const struct hw_binary *binary, struct hw_imports *ret);
void hw_elf_read_exports(const struct hw_binary *binary, struct hw_exports *ret);
