/** @file What naming must know of each format of binary. */
#pragma once
#include "binary/pe/pe_file.h"
#include "symbols/common/warnings.h"
#include "symbols/tables/symtab.h"

struct hw_symbol_format {
	/** From files that outlive the table. `debug` is the binary's separate debug file, or NULL.
	 */
	void (*add_symbols)(struct hw_symtab *symtab, const struct hw_binary *binary,
			    const struct hw_binary *debug, const hw_address_ranges *extents);
	/** Whether it has the table that stripping takes away. */
	bool (*has_symbols)(const struct hw_binary *binary);
	/** Whether its linker may have given identical functions one body. */
	bool (*linker_can_fold)(const struct hw_binary *binary);
	/** Optional. A debug file that is kept within the binary, or NULL. */
	struct hw_binary *(*open_inner_debug_file)(const struct hw_binary *binary,
						   struct hw_warnings *warnings);
};

extern const struct hw_symbol_format hw_elf_symbols, hw_pe_symbols;

static inline const struct hw_symbol_format *hw_symbol_format_of(const struct hw_binary *binary)
{
#ifdef __ELF__
	if (!hw_binary_is_pe(binary))
		return &hw_elf_symbols;
#endif
	return &hw_pe_symbols;
}
