#include "binary/elf/elf_linkage.h"

#include "binary/cpu.h"
#include "binary/elf/elf_file.h"

/** False for a relocation that fills no slot for calls. */
static bool read_import(const struct hw_binary *binary, const struct hw_binary_section *symbols,
			const GElf_Rela *relocation, struct hw_import *ret)
{
	uint64_t type = GELF_R_TYPE(relocation->r_info);
	*ret = (struct hw_import){0};
	GElf_Sym symbol;
	if (type == HW_RELOCATE_BY_RESOLVER)
		ret->resolver_addr = (uint64_t)relocation->r_addend;
	else if ((type == HW_RELOCATE_JUMP_SLOT || type == HW_RELOCATE_GOT_ENTRY) && symbols &&
		 gelf_getsym(hw_elf_data(binary, symbols), (int)GELF_R_SYM(relocation->r_info),
			     &symbol))
		ret->name = hw_elf_text(binary, symbols->link, symbol.st_name);
	return ret->resolver_addr || (ret->name && ret->name[0]);
}

void hw_elf_read_imports(const struct hw_binary *binary, struct hw_imports *ret)
{
	const struct hw_binary_section *symbols = hw_elf_section_of_type(binary, SHT_DYNSYM);
	hw_vec_each(section, &binary->sections) {
		if (!binary->is_native || section->type != SHT_RELA || !section->is_loaded)
			continue;
		Elf_Data *data = hw_elf_data(binary, section);
		bool is_lazy = !strcmp(section->name, ".rela.plt");
		GElf_Rela relocation;
		for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
			struct hw_import import;
			uint32_t id = HW_NONE;
			if (read_import(binary, symbols, &relocation, &import)) {
				id = (uint32_t)ret->items.count;
				*hw_map_at(&ret->by_slot, relocation.r_offset) = id;
				hw_vec_push(&ret->items, import);
			}
			if (is_lazy)
				hw_vec_push(&ret->lazy, id);
		}
	}
}

void hw_elf_read_exports(const struct hw_binary *binary, struct hw_exports *ret)
{
	const struct hw_binary_section *section = hw_elf_section_of_type(binary, SHT_DYNSYM);
	Elf_Data *data = hw_elf_data(binary, section);
	GElf_Sym symbol;
	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = hw_elf_text(binary, section->link, symbol.st_name);
		if (name && symbol.st_shndx != SHN_UNDEF)
			hw_exports_add(ret, name, symbol.st_value,
				       GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC);
	}
}
