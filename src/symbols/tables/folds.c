#include "symbols/tables/folds.h"

#include "base/text/strings.h"
#include "symbols/common/demangle.h"

/** False for what C libraries call one function besides: `__poll`, the weak `index`, `cfree`. */
static bool may_be_own_function(const struct hw_symbol *symbol)
{
	if (symbol->type != HW_SYMBOL_FUNCTION || symbol->is_old_version)
		return false;
	if (symbol->is_public || hw_starts_with(symbol->name, "_Z") ||
	    hw_starts_with(symbol->name, "_R") || strstr(symbol->name, "_MOD_"))
		return true;
	return symbol->name[0] != '_' && (symbol->binding != HW_BINDING_WEAK || symbol->is_variant);
}

static int by_name(const void *a, const void *b)
{
	const struct hw_alias *left = a, *right = b;
	int order = strcmp(left->full_name, right->full_name);
	return order ? order : HW_COMPARE(left->symbol, right->symbol);
}

static void name_aliases(struct hw_folds *folds, struct hw_fold *fold)
{
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	hw_vec_each(alias, &fold->aliases) {
		bool is_rust = hw_demangle(alias->symbol->name, &names) == HW_MANGLED_RUST;
		alias->name = hw_arena_strdup(&folds->arena, hw_buffer_text(&names.name));
		// Rust's instances of one function differ only in a hash.
		alias->full_name =
			is_rust ? alias->name
				: hw_arena_strdup(&folds->arena, hw_buffer_text(&names.full_name));
	}
	hw_vec_sort(&fold->aliases, by_name);
	size_t kept = 0;
	hw_vec_each(alias, &fold->aliases)
		if (!kept || !hw_equal(alias->full_name, fold->aliases.at[kept - 1].full_name))
			fold->aliases.at[kept++] = *alias;
	fold->aliases.count = HW_MIN(kept, UINT16_MAX);
}

/** `last` is the last of the ranges that start together. */
static struct hw_fold *read_fold(struct hw_folds *folds, const struct hw_symtab *symtab,
				 const struct hw_address_range *last)
{
	struct hw_fold fold = {0};
	bool can_be_folded = folds->linker_folds;
	for (size_t i = (size_t)(last - symtab->ranges.at) + 1;
	     i-- > 0 && symtab->ranges.at[i].start == last->start;) {
		const struct hw_symbol *symbol = &symtab->symbols.at[symtab->ranges.at[i].id];
		if (symbol->end != last->end || !may_be_own_function(symbol))
			continue;
		hw_vec_push(&fold.aliases, (struct hw_alias){.symbol = symbol});
		// A compiler folds only functions that no other file can see.
		can_be_folded |= symbol->is_variant || symbol->file != HW_NONE;
	}
	if (can_be_folded && fold.aliases.count > 1)
		name_aliases(folds, &fold);
	if (can_be_folded && fold.aliases.count > 1)
		return hw_arena_copy(&folds->arena, &fold, sizeof(fold));
	hw_vec_deinit(&fold.aliases);
	return NULL;
}

struct hw_fold *hw_folds_find(struct hw_folds *folds, const struct hw_symtab *symtab,
			      uint64_t elf_addr)
{
	const struct hw_address_range *range = hw_ranges_find(&symtab->ranges, elf_addr);
	if (!range || range == symtab->ranges.at || range[-1].start != range->start)
		return NULL;
	uint32_t id = hw_map_number(&folds->by_start, range->start);
	if (id == folds->all.count)
		hw_vec_push(&folds->all, read_fold(folds, symtab, range));
	return folds->all.at[id];
}

void hw_folds_deinit(struct hw_folds *folds)
{
	hw_vec_each(fold, &folds->all)
		if (*fold)
			hw_vec_deinit(&(*fold)->aliases);
	hw_vec_deinit(&folds->all);
	hw_map_deinit(&folds->by_start);
	hw_arena_deinit(&folds->arena);
}

uint16_t hw_fold_number(const struct hw_fold *fold, const char *name, const char *full_name)
{
	size_t found = 0, namesakes = 0;
	for (size_t i = 0; i < fold->aliases.count; i++) {
		if (hw_equal(fold->aliases.at[i].full_name, full_name))
			return (uint16_t)(i + 1);
		if (hw_equal(fold->aliases.at[i].name, name)) {
			found = i + 1;
			namesakes++;
		}
	}
	return namesakes == 1 ? (uint16_t)found : 0;
}
