/** @file The source files of all of a PDB's modules, so that equal paths are equal pointers. */
#pragma once
#include "base/interner.h"
#include "symbols/pdb/module.h"

struct hw_pdb_source {
	const char *path;
	struct hw_bytes checksum; ///< Or empty.
};

/** A zeroed table is empty. */
struct hw_pdb_sources {
	HW_VEC(struct hw_pdb_source) items;
	struct hw_interner keys;
};

void hw_pdb_sources_deinit(struct hw_pdb_sources *sources);
/** The path of a file as a module's rows name it, as in `C:/src/a.c`; or "". */
const char *hw_pdb_source_path(struct hw_pdb_sources *sources, struct hw_pdb_module *module,
			       uint32_t file);
/** For a path that was returned earlier. */
struct hw_bytes hw_pdb_source_checksum(const struct hw_pdb_sources *sources, const char *path);
