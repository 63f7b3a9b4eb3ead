/** @file A PDB's public symbols, which name the code that has no procedure, such as assembly. */
#pragma once
#include "symbols/pdb/pdb.h"
#include "symbols/tables/symtab.h"

/** Adds those in the binary's code. The PDB must outlive the table. */
void hw_symtab_add_publics(struct hw_symtab *symtab, struct hw_pdb *pdb,
			   const struct hw_binary *binary, const hw_address_ranges *extents);
