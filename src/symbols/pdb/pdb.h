/** @file Answers questions about addresses from a PDB. A module is read when it is first needed. */
#pragma once
#include "symbols/common/debug_source.h"
#include "symbols/common/functions.h"
#include "symbols/common/warnings.h"
#include "symbols/pdb/names.h"
#include "symbols/pdb/sources.h"

struct hw_pdb {
	struct hw_pdb_file *file;
	struct hw_functions *functions;
	struct hw_warnings *warnings;
	struct hw_pdb_types streams;
	struct hw_pdb_sources sources;
	struct hw_pdb_module **modules;		///< By index; NULL until read.
	HW_VEC(struct hw_pdb_module *) visited; ///< Those whose code was asked about.
};

/** Its `destroy` ends an hw_pdb. */
extern const struct hw_debug_reader hw_pdb_reader;

/** Takes `file`, and borrows the rest. */
struct hw_pdb *hw_pdb_create(struct hw_pdb_file *file, struct hw_functions *functions,
			     struct hw_warnings *warnings);

/** The module that put code or data at the address, or NULL. */
struct hw_pdb_module *hw_pdb_module_at(struct hw_pdb *pdb, uint64_t elf_addr);
typedef HW_VEC(const struct hw_symbol_function *) hw_function_list;
/** Appends the functions of the module at the address that the linker has folded into one there. */
void hw_pdb_list_folded(struct hw_pdb *pdb, uint64_t elf_addr, hw_function_list *ret);

/** Warns, once, if damage has been found. */
void hw_pdb_report_damage(struct hw_pdb *pdb);
