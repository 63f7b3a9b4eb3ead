/** @file Tells what a function's calls and jump tables lead to, whether or not they ever ran. */
#include "symbols/code.h"
#include "symbols/symbols_private.h"
#include "symbols/tables/jumps.h"
#include "symbols/x86_64/jump_tables.h"

static const char *name_of_target(struct hw_symbols *symbols, const struct hw_jump *jump)
{
	if (jump->import)
		return hw_symbols_name_import(symbols, jump->import);
	const struct hw_symbol *symbol =
		jump->target ? hw_symtab_find(&symbols->symtab, jump->target) : NULL;
	return symbol && symbol->start == jump->target &&
			       !hw_folds_find(&symbols->folds, &symbols->symtab, jump->target)
		       ? hw_symbols_name_symbol(symbols, symbol)->name
		       : NULL;
}

void hw_symbols_name_calls(struct hw_symbols *symbols, const struct hw_function_code *code,
			   hw_named_calls *ret)
{
	if (!symbols->binary->is_native)
		return;
	HW_AUTO_FREE hw_address_ranges parts = {0};
	hw_vec_each(range, &code->ranges)
		hw_ranges_add(&parts, range->elf_addr, range->elf_addr + range->size, 0);
	HW_AUTO_FREE hw_jumps jumps = {0};
	hw_find_exits(hw_symbols_plt(symbols), symbols->binary, &parts, true, &jumps);
	hw_vec_each(jump, &jumps) {
		const char *name = name_of_target(symbols, jump);
		if (name)
			hw_vec_push(ret, (struct hw_named_call){jump->start, name});
	}
}

void hw_symbols_find_cases(struct hw_symbols *symbols, const struct hw_function_code *code,
			   struct hw_map *ret)
{
	if (symbols->binary->is_native)
		hw_arch_find_cases(symbols->binary, &code->ranges, ret);
}
