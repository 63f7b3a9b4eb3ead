/** @file Finds a binary's PDB on this machine, and refuses those of other builds. */
#pragma once
#include "symbols/common/warnings.h"
#include "symbols/pdb/pdb_file.h"

/** NULL if there is none; with one warning if some file of that name had to be refused. */
struct hw_pdb_file *hw_pdb_find(const struct hw_pdb_binary *binary, const hw_texts *search_dirs,
				struct hw_warnings *warnings);

/** The paths that hw_pdb_find tries, in order. `symbol_path` is _NT_SYMBOL_PATH, or NULL. */
void hw_pdb_list_paths(const struct hw_pdb_binary *binary, const hw_texts *search_dirs,
		       const char *symbol_path, struct hw_interner *ret);
