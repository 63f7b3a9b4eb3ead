/** @file What the files behind symbols.h and routes.h share. */
#pragma once
#include "symbols/dwarf/debug_info.h"
#include "symbols/pdb/pdb.h"
#include "symbols/symbols.h"
#include "symbols/tables/extents.h"
#include "symbols/tables/folds.h"
#include "symbols/tables/plt.h"

struct hw_symbols {
	struct hw_binary *binary;
	struct hw_debug_search search;
	struct hw_warnings warnings;
	struct hw_functions functions;

	bool is_loaded;		      ///< Nothing below is read until an address is asked about.
	struct hw_binary *debug_file; ///< Or NULL.
	HW_VEC(struct hw_debug_source) sources; ///< An address goes to the first that covers it.
	struct hw_debug_info *debug_info;	///< The one of them that reads DWARF, or NULL.
	struct hw_pdb *pdb;			///< The one that reads a PDB, or NULL.
	struct hw_extents extents;
	struct hw_symtab symtab;
	hw_ids function_by_symbol;
	struct hw_exports exports;
	struct hw_folds folds;
	bool has_plt;
	struct hw_plt plt;
	struct hw_map import_numbers; ///< Into `import_names`, by the address of the linker's name.
	hw_texts import_names;
};

void hw_symbols_load(struct hw_symbols *symbols);
const struct hw_plt *hw_symbols_plt(struct hw_symbols *symbols);
const struct hw_symbol_function *hw_symbols_name_symbol(struct hw_symbols *symbols,
							const struct hw_symbol *symbol);
/** Demangles one of the targets in `plt`. */
const char *hw_symbols_name_import(struct hw_symbols *symbols, const char *import);
/** Makes the frames of an address in a fold those of one alias, or with 0 of them all. */
void hw_symbols_unfold(struct hw_symbols *symbols, struct hw_fold *fold, uint64_t elf_addr,
		       uint16_t alias, hw_symbol_frames *frames);
/** The same for static functions, which a PDB has no public symbols for. */
void hw_symbols_unfold_procedures(struct hw_symbols *symbols, uint64_t elf_addr,
				  hw_symbol_frames *frames);
