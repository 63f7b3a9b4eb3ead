// Linkers lay stubs out in many ways, so each is decoded: its GOT slot's relocation names it.
#include "symbols/elf/plt.h"

#include "base/text/strings.h"
#include "symbols/x86_64/machine_code.h"

struct relocations {
	struct hw_map by_slot; ///< Indexes `targets`, as does `lazy`.
	hw_ids lazy;	       ///< In the order of .rela.plt.
};

static bool is_plt(const struct hw_elf_section *section)
{
	return !strcmp(section->name, ".plt") || !strcmp(section->name, ".iplt") ||
	       hw_starts_with(section->name, ".plt.");
}

bool hw_plt_holds(const struct hw_elf *elf, uint64_t elf_addr)
{
	const struct hw_address_range *range = hw_ranges_find(&elf->code, elf_addr);
	return range && range->id != HW_NONE && is_plt(&elf->sections.at[range->id]);
}

static const char *target_name(const struct hw_elf *elf, const struct hw_symtab *symtab,
			       const struct hw_elf_section *symbols, const GElf_Rela *relocation)
{
	if (hw_arch_is_ifunc_relocation((uint32_t)GELF_R_TYPE(relocation->r_info))) {
		uint64_t resolver = (uint64_t)relocation->r_addend;
		const struct hw_symbol *symbol = hw_symtab_find_ifunc(symtab, resolver);
		return symbol ? symbol->name : NULL;
	}
	GElf_Sym symbol;
	int index = (int)GELF_R_SYM(relocation->r_info);
	if (!index || !gelf_getsym(hw_elf_data(elf, symbols), index, &symbol))
		return NULL;
	return hw_elf_text(elf, symbols->header.sh_link, symbol.st_name);
}

static void read_relocations(struct hw_plt *plt, const struct hw_elf *elf,
			     const struct hw_symtab *symtab, const struct hw_elf_section *section,
			     struct relocations *ret)
{
	const struct hw_elf_section *symbols = hw_elf_linked(elf, section);
	Elf_Data *data = hw_elf_data(elf, section);
	bool is_lazy = !strcmp(section->name, ".rela.plt");
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		const char *name = target_name(elf, symtab, symbols, &relocation);
		uint32_t id = name && name[0] ? (uint32_t)plt->targets.count : HW_NONE;
		if (is_lazy)
			hw_vec_push(&ret->lazy, id);
		if (id != HW_NONE) {
			*hw_map_at(&ret->by_slot, relocation.r_offset) = id;
			hw_vec_push(&plt->targets, name);
		}
	}
}

static void read_stubs(struct hw_plt *plt, struct hw_elf *elf, const GElf_Shdr *header,
		       const struct relocations *relocations)
{
	struct hw_code_range all = {header->sh_addr,
				    hw_elf_loaded_bytes(elf, header->sh_addr, header->sh_size),
				    header->sh_size};
	if (!all.bytes)
		return;
	size_t size = hw_arch_plt_stub_size(&all, header->sh_entsize);
	for (size_t at = 0; at + size <= all.size; at += size) {
		struct hw_code_range stub = {all.elf_addr + at, all.bytes + at, size};
		struct hw_plt_target target = hw_arch_plt_target(&stub);
		uint32_t id = target.relocation < relocations->lazy.count
				      ? relocations->lazy.at[target.relocation]
				      : hw_map_get(&relocations->by_slot, target.slot_addr);
		if (id != HW_NONE)
			hw_ranges_add(&plt->stubs, stub.elf_addr, stub.elf_addr + size, id);
	}
}

void hw_plt_init(struct hw_plt *plt, struct hw_elf *elf, const struct hw_symtab *symtab)
{
	if (!hw_arch_is_native(elf->machine))
		return;
	struct relocations relocations = {0};
	hw_vec_each(section, &elf->sections)
		if (section->header.sh_type == SHT_RELA && section->header.sh_flags & SHF_ALLOC)
			read_relocations(plt, elf, symtab, section, &relocations);
	hw_vec_each(section, &elf->sections)
		if (is_plt(section))
			read_stubs(plt, elf, &section->header, &relocations);
	hw_ranges_sort(&plt->stubs);
	hw_map_deinit(&relocations.by_slot);
	hw_vec_deinit(&relocations.lazy);
}

void hw_plt_deinit(struct hw_plt *plt)
{
	hw_vec_deinit(&plt->stubs);
	hw_vec_deinit(&plt->targets);
}
