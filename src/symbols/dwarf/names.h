/** @file What the source calls a DWARF entry, and where it declares it. */
#pragma once
#include "symbols/common/demangle.h"
#include "symbols/dwarf/unit.h"

/** What an entry says of itself, together with the entries that it completes or copies. */
struct hw_declaration {
	const char *name, *linkage_name; ///< Either may be NULL.
	struct hw_unit *file_unit;	 ///< Whose line table numbers `file`; NULL with no file.
	uint64_t file;
	uint32_t line, column;
	uint64_t language; ///< A DW_LANG_ value.
	bool is_external;
	struct hw_die first; ///< The end of the chain, which stands in the source's scope.
};

void hw_declaration_read(const struct hw_die *die, struct hw_declaration *ret);
/** Gives a lambda the file and line that gcc records only for its type. */
void hw_declaration_place(struct hw_declaration *function, const hw_address_ranges *code);

bool hw_is_cxx(uint64_t language);
bool hw_is_fortran(uint64_t language);
/** Appends the name with the namespaces, types and functions around it. */
void hw_add_qualified_name(hw_buffer *out, const struct hw_declaration *declaration,
			   const hw_address_ranges *code);

/**
 * Replaces the contents of `ret` with a function's names, which are empty if it has none. They
 * come from its linkage name, or from its scope and parameters, since gcc gives no linkage name to
 * lambdas and static functions.
 */
enum hw_mangling hw_declaration_names(const struct hw_declaration *function,
				      const hw_address_ranges *code, struct hw_names *ret);
