/** @file The symbol table that Fedora and its relatives keep, compressed, in `.gnu_debugdata`. */
#pragma once
#include "binary/elf/elf_file.h"
#include "symbols/common/warnings.h"

/** The ELF file within that section; NULL if there is none, or with a warning if it is damaged. */
struct hw_binary *hw_mini_debug_open(const struct hw_binary *binary, struct hw_warnings *warnings);
