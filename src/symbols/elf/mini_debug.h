/** @file The symbol table that Fedora and its relatives keep, compressed, in `.gnu_debugdata`. */
#pragma once
#include "symbols/common/warnings.h"
#include "symbols/elf/elf_file.h"

/** The ELF file within that section; NULL if there is none, or with a warning if it is damaged. */
struct hw_elf *hw_mini_debug_open(const struct hw_elf *binary, struct hw_warnings *warnings);
