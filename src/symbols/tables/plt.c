// Linkers lay stubs out in many ways, so each is decoded: its GOT slot's relocation names it.
#include "symbols/tables/plt.h"

#include "base/text/strings.h"
#include "binary/pe/pe_file.h"
#include "binary/pe/pe_linkage.h"
#include "symbols/x86_64/machine_code.h"

static bool is_plt(const struct hw_binary_section *section)
{
	return !strcmp(section->name, ".plt") || !strcmp(section->name, ".iplt") ||
	       hw_starts_with(section->name, ".plt.");
}

bool hw_plt_holds(const struct hw_binary *binary, uint64_t elf_addr)
{
	const struct hw_address_range *range = hw_ranges_find(&binary->code, elf_addr);
	if (range && hw_binary_is_pe(binary))
		return hw_pe_thunk_slot(binary, elf_addr);
	return range && range->id != HW_NONE && is_plt(&binary->sections.at[range->id]);
}

/** NULL for an indirect function that no symbol names. */
static const char *target_name(const struct hw_symtab *symtab, const struct hw_import *import)
{
	if (import->name)
		return import->name;
	const struct hw_symbol *symbol = hw_symtab_find_ifunc(symtab, import->resolver_addr);
	return symbol ? symbol->name : NULL;
}

static void read_stubs(struct hw_plt *plt, struct hw_binary *binary,
		       const struct hw_binary_section *section, const struct hw_imports *imports)
{
	struct hw_code_range all = {
		section->elf_addr, hw_binary_loaded_bytes(binary, section->elf_addr, section->size),
		section->size};
	if (!all.bytes)
		return;
	size_t size = hw_arch_plt_stub_size(&all, section->entry_size);
	for (size_t at = 0; at + size <= all.size; at += size) {
		struct hw_code_range stub = {all.elf_addr + at, all.bytes + at, size};
		struct hw_plt_target target = hw_arch_plt_target(&stub);
		uint32_t id = target.relocation < imports->lazy.count
				      ? imports->lazy.at[target.relocation]
				      : hw_map_get(&imports->by_slot, target.slot_addr);
		if (id != HW_NONE && plt->targets.at[id])
			hw_ranges_add(&plt->stubs, stub.elf_addr, stub.elf_addr + size, id);
	}
}

void hw_plt_init(struct hw_plt *plt, struct hw_binary *binary, const struct hw_symtab *symtab)
{
	hw_cleanup(hw_imports_deinit) struct hw_imports imports = {0};
	hw_binary_read_imports(binary, &imports);
	hw_vec_each(import, &imports.items)
		hw_vec_push(&plt->targets, target_name(symtab, import));
	hw_vec_each(section, &binary->sections)
		if (is_plt(section))
			read_stubs(plt, binary, section, &imports);
	hw_ranges_sort(&plt->stubs);
	plt->by_slot = imports.by_slot;
	imports.by_slot = (struct hw_map){0};
}

struct hw_address_range hw_plt_find(const struct hw_plt *plt, const struct hw_binary *binary,
				    uint64_t elf_addr)
{
	struct hw_address_range none = {0};
	if (!hw_binary_is_pe(binary)) {
		const struct hw_address_range *stub = hw_ranges_find(&plt->stubs, elf_addr);
		return stub ? *stub : none;
	}
	// Thunks lie among the functions, so each is decoded when it is asked about.
	uint64_t slot = hw_pe_thunk_slot(binary, elf_addr);
	struct hw_address_range thunk = {elf_addr, elf_addr + HW_PE_THUNK_SIZE,
					 .id = hw_map_get(&plt->by_slot, slot)};
	return slot && thunk.id != HW_NONE ? thunk : none;
}

void hw_plt_deinit(struct hw_plt *plt)
{
	hw_vec_deinit(&plt->stubs);
	hw_vec_deinit(&plt->targets);
	hw_map_deinit(&plt->by_slot);
}
