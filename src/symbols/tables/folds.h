/**
 * @file Finds code that several functions share. Linkers and compilers fold identical functions
 * into one body, and leave each its symbol.
 */
#pragma once
#include "symbols/common/frames.h"
#include "symbols/tables/symtab.h"

/** One of the functions that share a body. */
struct hw_alias {
	const struct hw_symbol *symbol;
	const char *name, *full_name;
	/** For the reader of DWARF to note its definition in; NULL at first. */
	const struct hw_symbol_function *function;
	struct hw_unit *unit;
};

struct hw_fold {
	HW_VEC(struct hw_alias) aliases;	///< Two or more, by name. They are numbered from 1.
	const struct hw_symbol_function *joint; ///< For the caller to cache; NULL at first.
};

/** Starts zeroed. */
struct hw_folds {
	bool linker_folds;
	HW_VEC(struct hw_fold *) all;
	struct hw_map by_start;
	struct hw_arena arena;
};

/** The fold that holds the address, or NULL. It lives as long as `folds`. */
struct hw_fold *hw_folds_find(struct hw_folds *folds, const struct hw_symtab *symtab,
			      uint64_t elf_addr);
void hw_folds_deinit(struct hw_folds *folds);

/** The number of the alias with that full name, or of the only one with that name; else 0. */
uint16_t hw_fold_number(const struct hw_fold *fold, const char *name, const char *full_name);
