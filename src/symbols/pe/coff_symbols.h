/** @file The COFF symbol table, which mingw's linkers leave in a PE file until it is stripped. */
#pragma once
#include "symbols/tables/symtab.h"

/** False if the file has none. */
bool hw_symtab_add_coff(struct hw_symtab *symtab, const struct hw_binary *binary);
