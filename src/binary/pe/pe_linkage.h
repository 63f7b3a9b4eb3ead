/** @file A PE file's imports, those of DLLs that are loaded on first use too, and its exports. */
#pragma once
#include "binary/binary.h"

/** One that is imported by its number is named as `ws2_32.dll#23`. */
void hw_pe_read_imports(const struct hw_binary *binary, struct hw_imports *ret);
/** Those with names. One that is forwarded to another DLL counts as a resolver, at address 0. */
void hw_pe_read_exports(const struct hw_binary *binary, struct hw_exports *ret);

enum { HW_PE_THUNK_SIZE = 6 };
/** If a linker's thunk starts at the address, the slot of the import that it jumps to; else 0. */
uint64_t hw_pe_thunk_slot(const struct hw_binary *binary, uint64_t elf_addr);
