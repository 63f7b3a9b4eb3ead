#include "symbols/pdb/publics.h"

#include "base/text/strings.h"
#include "symbols/pe/pe_symbols.h"

void hw_symtab_add_publics(struct hw_symtab *symtab, struct hw_pdb *pdb,
			   const struct hw_binary *binary, const hw_address_ranges *extents)
{
	HW_AUTO_FREE hw_pdb_symbols publics = {0};
	hw_pdb_read_publics(pdb->file, &publics);
	size_t first = symtab->symbols.count;
	hw_vec_each(public, &publics) {
		// clang gives a weak function a second name, `.weak.NAME.default`.
		if (!hw_ranges_find(&binary->code, public->elf_addr) || *public->name == '.')
			continue;
		struct hw_symbol symbol = {
			.name = public->name,
			.start = public->elf_addr,
			.end = public->elf_addr,
			.file = HW_NONE,
			.binding = HW_BINDING_GLOBAL,
			.type = public->is_function ? HW_SYMBOL_FUNCTION : HW_SYMBOL_LABEL,
			// ntdll has each system call as both NtClose and ZwClose.
			.is_old_version = hw_starts_with(public->name, "Zw"),
			.is_public = true,
		};
		hw_vec_push(&symtab->symbols, symbol);
	}
	hw_symtab_end_leaves(symtab, first, binary, extents);
	hw_pdb_report_damage(pdb);
}
