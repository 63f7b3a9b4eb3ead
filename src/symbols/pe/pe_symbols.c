// An export gives an address and no size. What follows it may be any function that is not exported,
// so its name reaches only as far as the unwind table or the code itself shows that it does.
#include "symbols/pe/pe_symbols.h"

#include "base/text/strings.h"
#include "binary/cpu.h"
#include "symbols/pe/coff_symbols.h"
#include "symbols/tables/symbol_format.h"

enum { LARGEST_LEAF = 16 << 10, FUNCTION_ALIGNMENT = 16, SHORT_HOP = 8 };

/** Whether a jump forward stays in its function. One that is always taken may be a tail call. */
static bool stays_inside(const struct hw_insn *insn, uint64_t next_addr)
{
	uint64_t target = insn->target.elf_addr;
	return insn->target.kind == HW_TARGET_DIRECT &&
	       (insn->kind == HW_INSN_BRANCH ||
		(insn->kind == HW_INSN_JUMP && target - next_addr < SHORT_HOP &&
		 target % FUNCTION_ALIGNMENT));
}

/**
 * A function with no frame has no entry in the unwind table. It ends where control cannot go on,
 * or else it runs on past the limit.
 */
static uint64_t end_of_leaf(const struct hw_binary *binary, uint64_t start, uint64_t limit,
			    bool *ret_runs_on)
{
	struct hw_cursor c =
		hw_pe_bytes(binary, start - hw_pe_of(binary)->image_base, limit - start);
	uint64_t at = start, reached = start;
	struct hw_insn insn;
	while (at <= reached && hw_insn_decode(c.pos, hw_cursor_left(&c), at, &insn)) {
		hw_cursor_take(&c, insn.size);
		at += insn.size;
		if (stays_inside(&insn, at) && insn.target.elf_addr < limit)
			reached = HW_MAX(reached, insn.target.elf_addr);
		if (insn.kind != HW_INSN_JUMP && insn.kind != HW_INSN_RETURN &&
		    insn.kind != HW_INSN_TRAP)
			reached = HW_MAX(reached, at);
	}
	*ret_runs_on = reached == limit;
	return at;
}

static uint64_t next_start(const hw_address_ranges *ranges, uint64_t elf_addr, uint64_t limit)
{
	size_t rank = hw_vec_rank(ranges, start, elf_addr);
	return rank < ranges->count ? HW_MIN(ranges->at[rank].start, limit) : limit;
}

void hw_symtab_end_leaves(struct hw_symtab *symtab, size_t first, const struct hw_binary *binary,
			  const hw_address_ranges *extents)
{
	HW_AUTO_FREE hw_address_ranges starts = {0};
	for (size_t id = first; binary->is_native && id < symtab->symbols.count; id++) {
		uint64_t start = symtab->symbols.at[id].start;
		hw_ranges_add(&starts, start, start + 1, (uint32_t)id);
	}
	hw_ranges_sort(&starts);
	hw_vec_each(range, &starts) {
		uint64_t start = range->start;
		const struct hw_address_range *section = hw_ranges_find(&binary->code, start);
		if (!section || hw_ranges_find(extents, start))
			continue;
		uint64_t next = next_start(&starts, start, section->end);
		uint64_t limit = next_start(extents, start, HW_MIN(next, start + LARGEST_LEAF));
		bool runs_on;
		uint64_t end = end_of_leaf(binary, start, limit, &runs_on);
		// Assembly may begin its unwind entry some way in, as OpenSSL's does.
		const struct hw_address_range *rest = runs_on ? hw_ranges_find(extents, end) : NULL;
		symtab->symbols.at[range->id].end = rest ? HW_MIN(rest->end, next) : end;
	}
}

static void add_exports(struct hw_symtab *symtab, const struct hw_binary *binary,
			const hw_address_ranges *extents)
{
	hw_cleanup(hw_exports_deinit) struct hw_exports exports = {0};
	hw_binary_read_exports(binary, &exports);
	size_t first = symtab->symbols.count;
	hw_vec_each(export, &exports.items) {
		uint64_t start = export->elf_addr;
		if (!start || !hw_ranges_find(&binary->code, start) != symtab->holds_variables)
			continue;
		struct hw_symbol symbol = {
			.name = hw_arena_strdup(&hw_pe_of(binary)->arena, export->name),
			.start = start,
			.end = start + symtab->holds_variables,
			.file = HW_NONE,
			.binding = HW_BINDING_GLOBAL,
			.type = symtab->holds_variables ? HW_SYMBOL_VARIABLE : HW_SYMBOL_FUNCTION,
			// ntdll exports each system call as both NtClose and ZwClose.
			.is_old_version = hw_starts_with(export->name, "Zw"),
			.is_dynamic = true,
		};
		hw_vec_push(&symtab->symbols, symbol);
	}
	hw_symtab_end_leaves(symtab, first, binary, extents);
}

static void add_symbols(struct hw_symtab *symtab, const struct hw_binary *binary,
			const struct hw_binary *debug, const hw_address_ranges *extents)
{
	if ((!debug || !hw_symtab_add_coff(symtab, debug)) && !hw_symtab_add_coff(symtab, binary))
		add_exports(symtab, binary, extents);
}

static bool has_symbols(const struct hw_binary *binary)
{
	return hw_pe_of(binary)->symbol_count;
}

static bool linker_can_fold(const struct hw_binary *binary)
{
	return !hw_pe_of(binary)->is_by_gnu_linker;
}

const struct hw_symbol_format hw_pe_symbols = {
	.add_symbols = add_symbols,
	.has_symbols = has_symbols,
	.linker_can_fold = linker_can_fold,
};
