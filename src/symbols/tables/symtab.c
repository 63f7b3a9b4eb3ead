#include "symbols/tables/symtab.h"

#include "base/text/strings.h"
#include "symbols/common/demangle.h"

static uint64_t next_start(const hw_address_ranges *ranges, uint64_t addr)
{
	size_t rank = hw_vec_rank(ranges, start, addr);
	return rank < ranges->count ? ranges->at[rank].start : UINT64_MAX;
}

static uint64_t guess_end(const struct hw_symtab *symtab, const struct hw_symbol *symbol,
			  const hw_address_ranges *code, const hw_address_ranges *unwind_table)
{
	const struct hw_address_range *sized = hw_ranges_find(&symtab->ranges, symbol->start);
	if (sized)
		return sized->start == symbol->start ? sized->end : symbol->start;
	uint64_t limit = next_start(&symtab->ranges, symbol->start);
	const struct hw_address_range *entry = hw_ranges_find(unwind_table, symbol->start);
	if (entry)
		return HW_MIN(entry->end, limit);
	// What follows an exported label may be any function that was stripped.
	const struct hw_address_range *section = hw_ranges_find(code, symbol->start);
	if (!section || symbol->is_dynamic)
		return symbol->start;
	limit = HW_MIN(limit, section->end);
	uint64_t next_entry = next_start(unwind_table, symbol->start);
	return HW_MIN(limit, next_entry);
}

void hw_symtab_finish(struct hw_symtab *symtab, const hw_address_ranges *code,
		      const hw_address_ranges *unwind_table)
{
	HW_AUTO_FREE hw_ids unsized = {0};
	for (uint32_t id = 0; id < symtab->symbols.count; id++) {
		const struct hw_symbol *symbol = &symtab->symbols.at[id];
		// The unwind table and the DWARF reader drop discarded code by the same test.
		if (!hw_ranges_find(code, symbol->start))
			continue;
		if (symbol->start == symbol->end)
			hw_vec_push(&unsized, id);
		hw_ranges_add(&symtab->ranges, symbol->start, symbol->end, id);
	}
	hw_ranges_sort(&symtab->ranges);
	if (!unsized.count)
		return;
	HW_AUTO_FREE hw_address_ranges guessed = {0};
	hw_vec_each(id, &unsized) {
		const struct hw_symbol *symbol = &symtab->symbols.at[*id];
		hw_ranges_add(&guessed, symbol->start,
			      guess_end(symtab, symbol, code, unwind_table), *id);
	}
	hw_ranges_sort(&guessed);
	hw_vec_each(range, &guessed) {
		uint64_t next = next_start(&guessed, range->start);
		symtab->symbols.at[range->id].end = HW_MIN(range->end, next);
		hw_ranges_add(&symtab->ranges, range->start, HW_MIN(range->end, next), range->id);
	}
	hw_ranges_sort(&symtab->ranges);
}

void hw_symtab_deinit(struct hw_symtab *symtab)
{
	hw_vec_deinit(&symtab->symbols);
	hw_vec_deinit(&symtab->files);
	hw_vec_deinit(&symtab->ranges);
	hw_vec_deinit(&symtab->first_by_stem);
	hw_interner_deinit(&symtab->stems);
}

/** Lower for a name that callers are more likely to have written. */
static size_t obscurity(const struct hw_symbol *symbol)
{
	size_t underscores = hw_starts_with(symbol->name, "_Z") ? 0 : strspn(symbol->name, "_");
	return (size_t)(symbol->type == HW_SYMBOL_LABEL) << 16 | HW_MIN(underscores, 3) << 2 |
	       (size_t)(symbol->binding == HW_BINDING_LOCAL) << 1 | symbol->is_old_version;
}

static bool is_better_alias(const struct hw_symbol *a, const struct hw_symbol *b)
{
	if (obscurity(a) != obscurity(b))
		return obscurity(a) < obscurity(b);
	if ((a->binding == HW_BINDING_WEAK) != (b->binding == HW_BINDING_WEAK))
		return b->binding == HW_BINDING_WEAK;
	size_t a_size = hw_symbol_unversioned_size(a->name);
	size_t b_size = hw_symbol_unversioned_size(b->name);
	return a_size != b_size ? a_size < b_size : strcmp(a->name, b->name) < 0;
}

const struct hw_symbol *hw_symtab_find(const struct hw_symtab *symtab, uint64_t elf_addr)
{
	const struct hw_address_range *range = hw_ranges_find(&symtab->ranges, elf_addr);
	if (!range)
		return NULL;
	const struct hw_symbol *best = &symtab->symbols.at[range->id];
	while (range > symtab->ranges.at && (--range)->start == best->start) {
		const struct hw_symbol *alias = &symtab->symbols.at[range->id];
		if (elf_addr < range->end && is_better_alias(alias, best))
			best = alias;
	}
	return best;
}

const struct hw_symbol *hw_symtab_find_ifunc(const struct hw_symtab *symtab, uint64_t elf_addr)
{
	const struct hw_symbol *best = NULL;
	size_t rank = hw_vec_rank(&symtab->ranges, start, elf_addr);
	while (rank-- > 0 && symtab->ranges.at[rank].start == elf_addr) {
		const struct hw_symbol *alias = &symtab->symbols.at[symtab->ranges.at[rank].id];
		if (alias->type == HW_SYMBOL_RESOLVER && (!best || is_better_alias(alias, best)))
			best = alias;
	}
	return best;
}

static const struct hw_symbol *symbol_or_null(const struct hw_symtab *symtab, uint32_t id)
{
	return id == HW_NONE ? NULL : &symtab->symbols.at[id];
}

static uint32_t *stem_head(struct hw_symtab *symtab, const char *name)
{
	uint32_t stem = hw_intern_bytes(&symtab->stems, name, hw_symbol_stem_size(name));
	hw_vec_extend(&symtab->first_by_stem, stem + 1, 0xff);
	return &symtab->first_by_stem.at[stem];
}

static const struct hw_symbol *first_with_stem(struct hw_symtab *symtab, const char *name)
{
	if (!symtab->first_by_stem.count) {
		hw_vec_each(range, &symtab->ranges) {
			struct hw_symbol *symbol = &symtab->symbols.at[range->id];
			uint32_t *head = stem_head(symtab, symbol->name);
			symbol->same_stem = *head;
			*head = range->id;
		}
	}
	return symbol_or_null(symtab, *stem_head(symtab, name));
}

/** The symbol named by the first `size` bytes of `name`, as code in `file` would see it. */
static const struct hw_symbol *look_up(struct hw_symtab *symtab, const char *name, size_t size,
				       uint32_t file)
{
	const struct hw_symbol *global = NULL, *elsewhere = NULL;
	size_t statics = 0;
	for (const struct hw_symbol *symbol = first_with_stem(symtab, name); symbol;
	     symbol = symbol_or_null(symtab, symbol->same_stem)) {
		if (hw_symbol_unversioned_size(symbol->name) != size ||
		    memcmp(symbol->name, name, size) != 0)
			continue;
		if (symbol->file == HW_NONE) {
			if (!global || global->is_old_version)
				global = symbol;
		} else if (symbol->file == file) {
			return symbol;
		} else {
			elsewhere = symbol;
			statics++;
		}
	}
	// Some linkers file a symbol that a version script made local under an unrelated source.
	return global ? global : statics == 1 && file == HW_NONE ? elsewhere : NULL;
}

const struct hw_symbol *hw_symtab_global(struct hw_symtab *symtab, const char *name)
{
	const struct hw_symbol *symbol = look_up(symtab, name, strlen(name), HW_NONE);
	return symbol && symbol->binding != HW_BINDING_LOCAL ? symbol : NULL;
}

const char *hw_symtab_public_name(struct hw_symtab *symtab, const char *name)
{
	if (name[0] != '_')
		return NULL;
	const struct hw_symbol *symbol = look_up(symtab, name, strlen(name), HW_NONE);
	const struct hw_symbol *best = symbol ? hw_symtab_find(symtab, symbol->start) : NULL;
	return best && best->start == symbol->start && obscurity(best) < obscurity(symbol)
		       ? best->name
		       : NULL;
}

const struct hw_symbol *hw_symtab_original(struct hw_symtab *symtab, const struct hw_symbol *clone)
{
	size_t size = hw_symbol_stem_size(clone->name);
	if (clone->name[size] != '.')
		return clone;
	const struct hw_symbol *original = look_up(symtab, clone->name, size, clone->file);
	return original ? hw_symtab_find(symtab, original->start) : clone;
}

/** The function that a cold part was split from; NULL for any other symbol. */
static const struct hw_symbol *hot_part(struct hw_symtab *symtab, const struct hw_symbol *symbol)
{
	const char *cold = strstr(symbol->name + hw_symbol_stem_size(symbol->name), ".cold");
	return cold ? look_up(symtab, symbol->name, (size_t)(cold - symbol->name), symbol->file)
		    : NULL;
}

void hw_symtab_parts(struct hw_symtab *symtab, const struct hw_symbol *symbol,
		     hw_address_ranges *ret)
{
	const struct hw_symbol *hot = hot_part(symtab, symbol);
	if (!hot)
		hot = symbol;
	hw_ranges_add(ret, hot->start, hot->end, 0);
	// A cold part may be named after any alias.
	size_t rank = hw_vec_rank(&symtab->ranges, start, hot->start);
	while (rank-- > 0 && symtab->ranges.at[rank].start == hot->start) {
		const struct hw_symbol *alias = &symtab->symbols.at[symtab->ranges.at[rank].id];
		for (const struct hw_symbol *part = first_with_stem(symtab, alias->name); part;
		     part = symbol_or_null(symtab, part->same_stem))
			if (hot_part(symtab, part) == alias)
				hw_ranges_add(ret, part->start, part->end, 0);
	}
}
