/** @file The functions, or the variables, in a binary's symbol tables. Zeroed is empty. */
#pragma once
#include "base/interner.h"
#include "binary/binary.h"

enum hw_symbol_type {
	HW_SYMBOL_LABEL, ///< Assembly often does not say what its symbols are.
	HW_SYMBOL_FUNCTION,
	HW_SYMBOL_RESOLVER, ///< Of an indirect function (ifunc).
	HW_SYMBOL_VARIABLE,
};

enum hw_binding { HW_BINDING_LOCAL, HW_BINDING_GLOBAL, HW_BINDING_WEAK };

struct hw_symbol {
	const char *name; ///< As the linker has it; borrowed.
	uint64_t start, end;
	uint32_t file;	       ///< If static, an index into `files`; else HW_NONE.
	uint32_t same_stem;    ///< The next symbol with this stem, or HW_NONE.
	uint8_t binding, type; ///< An hw_binding and an hw_symbol_type.
	bool is_old_version;   ///< Kept only for programs linked long ago, like `cfree`.
	bool is_dynamic;
	bool is_public;	 ///< From a PDB. There a leading `_` is no sign of a second name.
	bool is_variant; ///< Of an ifunc, whose name it has been given.
};

struct hw_symtab {
	bool holds_variables; ///< Set it before adding, to get those with a size and no functions.
	HW_VEC(struct hw_symbol) symbols;
	hw_texts files; ///< The sources that the table names.
	hw_address_ranges ranges;
	struct hw_interner stems; ///< Filled when a name is first looked up.
	hw_ids first_by_stem;
	bool has_variants;
};

/** Ends the adding. A symbol with no size runs to the next function that any table knows. */
void hw_symtab_finish(struct hw_symtab *symtab, const hw_address_ranges *code,
		      const hw_address_ranges *unwind_table);
void hw_symtab_deinit(struct hw_symtab *symtab);

/** The symbol that holds the address, or NULL. Among aliases, the one a programmer would call. */
const struct hw_symbol *hw_symtab_find(const struct hw_symtab *symtab, uint64_t elf_addr);
/** The ifunc whose resolver starts at the address, or NULL. */
const struct hw_symbol *hw_symtab_find_ifunc(const struct hw_symtab *symtab, uint64_t elf_addr);
/** The function that other binaries get by that name, or NULL. */
const struct hw_symbol *hw_symtab_global(struct hw_symtab *symtab, const char *name);
/** An alias of the function `name` that is more likely the one in the caller's source, or NULL. */
const char *hw_symtab_public_name(struct hw_symtab *symtab, const char *name);
/** The symbol that a clone or part was made from, if it is still there; else the one given. */
const struct hw_symbol *hw_symtab_original(struct hw_symtab *symtab, const struct hw_symbol *clone);
/** Appends the ranges of the symbol's function: the one with its entry first, then cold parts. */
void hw_symtab_parts(struct hw_symtab *symtab, const struct hw_symbol *symbol,
		     hw_address_ranges *ret);
