/**
 * @file One object file's part of a PDB: its compiled functions, and where its lines and source
 * files are listed. https://llvm.org/docs/PDB/ModiStream.html
 */
#pragma once
#include "base/map.h"
#include "symbols/common/frames.h"
#include "symbols/pdb/pdb_file.h"

/** A stretch of code with one line. It is empty if the line has no instruction of its own. */
struct hw_pdb_row {
	uint64_t start, end;
	uint32_t file; ///< An offset in the module's `checksums`.
	uint32_t line; ///< 0 for code that the compiler gives no line.
	uint32_t site; ///< The inlined call whose line it is, or HW_NONE for the body's own.
};

/** A call that is inlined into a body. */
struct hw_pdb_site {
	uint32_t inlinee;			   ///< The id of its function.
	uint32_t caller;			   ///< An earlier site, or HW_NONE.
	uint32_t file, line;			   ///< Where its function begins. 0 if unknown.
	const struct hw_symbol_function *function; ///< For the caller to cache; NULL at first.
};

/** A procedure, a part that was separated from one, or assembly that has only lines. */
struct hw_pdb_body {
	uint64_t start, end;
	uint32_t procedure; ///< The body with its entry, or HW_NONE for such assembly.
	uint32_t next_part; ///< Another body of that procedure, or HW_NONE.
	const char *name;   ///< Qualified, if it is a procedure.
	uint32_t type;
	bool type_is_id;
	uint32_t scope_start, scope_end;	   ///< Of the records within it, in `symbols`.
	const struct hw_symbol_function *function; ///< For the caller to cache; NULL at first.

	// hw_pdb_read_lines adds these.
	bool has_lines;
	HW_VEC(struct hw_pdb_site) sites;
	HW_VEC(struct hw_pdb_row) rows; ///< Those of each site are together, and ascending.
	hw_address_ranges row_ranges;
};

struct hw_pdb_inlinee {
	uint32_t file, line;
};

struct hw_pdb_module {
	struct hw_pdb_file *file;
	bool is_cxx;
	struct hw_cursor symbols, subsections, checksums;
	HW_VEC(struct hw_pdb_body) bodies;
	hw_address_ranges body_ranges;
	hw_address_ranges line_tables; ///< An id is the offset of its header in `subsections`.
	HW_VEC(struct hw_pdb_inlinee) inlinees;
	struct hw_map inlinee_by_id;

	// For the caller.
	struct hw_map path_by_file;
	bool is_visited;
};

/** It has no bodies if it is damaged. */
struct hw_pdb_module *hw_pdb_module_create(struct hw_pdb_file *file, uint32_t index);
void hw_pdb_module_destroy(struct hw_pdb_module *module);

/** NULL if there is none. Of those that the linker has folded into one, the last. */
struct hw_pdb_body *hw_pdb_body_at(const struct hw_pdb_module *module, uint64_t elf_addr);
