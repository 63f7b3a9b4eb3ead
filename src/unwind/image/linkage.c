#include "unwind/image/linkage.h"

#include "binary/cpu.h"

#include <gelf.h>

void hw_linkage_deinit(struct hw_linkage *linkage)
{
	hw_interner_deinit(&linkage->names);
	hw_map_deinit(&linkage->imports);
	hw_map_deinit(&linkage->first_export);
	hw_vec_deinit(&linkage->exports);
}

/** Fills `name_ids` with the name of each dynamic symbol. */
static void read_symbols(struct hw_linkage *linkage, Elf *elf, Elf_Data *data, size_t strings,
			 hw_ids *name_ids)
{
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		const char *name = hw_given_memory(elf_strptr(elf, strings, symbol.st_name));
		uint32_t name_id = hw_intern(&linkage->names, name ? name : "");
		hw_vec_push(name_ids, name_id);
		if (symbol.st_shndx == SHN_UNDEF)
			continue;
		uint32_t *first = hw_map_at(&linkage->first_export, name_id);
		bool is_resolver = GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC;
		hw_vec_push(&linkage->exports,
			    (struct hw_export){symbol.st_value, *first, is_resolver});
		*first = (uint32_t)linkage->exports.count - 1;
	}
}

static void read_relocations(struct hw_linkage *linkage, Elf_Data *data, const hw_ids *name_ids)
{
	GElf_Rela relocation;
	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		uint64_t type = GELF_R_TYPE(relocation.r_info);
		uint64_t symbol = GELF_R_SYM(relocation.r_info);
		if ((type == HW_RELOCATE_JUMP_SLOT || type == HW_RELOCATE_GOT_ENTRY) &&
		    symbol < name_ids->count)
			*hw_map_at(&linkage->imports, relocation.r_offset) = name_ids->at[symbol];
	}
}

static void load(struct hw_linkage *linkage, Elf *elf)
{
	if (linkage->loaded)
		return;
	linkage->loaded = true;
	HW_AUTO_FREE hw_ids name_ids = {0};
	GElf_Shdr header;
	for (Elf_Scn *section = NULL; !name_ids.count && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
			read_symbols(linkage, elf, hw_given_memory(elf_getdata(section, NULL)),
				     header.sh_link, &name_ids);
	for (Elf_Scn *section = NULL; name_ids.count && (section = elf_nextscn(elf, section));)
		if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
		    header.sh_flags & SHF_ALLOC)
			read_relocations(linkage, hw_given_memory(elf_getdata(section, NULL)),
					 &name_ids);
}

const char *hw_linkage_import(struct hw_linkage *linkage, Elf *elf, uint64_t elf_addr)
{
	load(linkage, elf);
	uint32_t name_id = hw_map_get(&linkage->imports, elf_addr);
	return name_id == HW_NONE ? NULL : hw_interned(&linkage->names, name_id);
}

uint32_t hw_linkage_export(struct hw_linkage *linkage, Elf *elf, const char *name)
{
	load(linkage, elf);
	return hw_map_get(&linkage->first_export, hw_intern(&linkage->names, name));
}
