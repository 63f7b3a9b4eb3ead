#include "symbols/objects.h"

#include "base/text.h"
#include "symbols/demangle.h"

static bool add_table(struct hw_objects *objects, const struct hw_elf *elf, uint32_t type)
{
	const struct hw_elf_section *section = hw_elf_section_of_type(elf, type);
	Elf_Data *data = hw_elf_data(elf, section);
	GElf_Sym symbol;
	for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT || !symbol.st_size ||
		    symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
			continue;
		const char *name = elf_strptr(elf->handle, section->header.sh_link, symbol.st_name);
		if (!name || !name[0])
			continue;
		hw_spans_add(&objects->spans, symbol.st_value, symbol.st_value + symbol.st_size,
			     (uint32_t)objects->items.count);
		hw_vec_push(&objects->items,
			    (struct hw_object){name, symbol.st_value, symbol.st_size,
					       GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
	}
	return data;
}

void hw_objects_init(struct hw_objects *objects, const struct hw_elf *binary,
		     const struct hw_elf *debug)
{
	if (!add_table(objects, debug, SHT_SYMTAB))
		add_table(objects, binary, SHT_SYMTAB);
	add_table(objects, binary, SHT_DYNSYM);
	hw_spans_sort(&objects->spans);
}

void hw_objects_deinit(struct hw_objects *objects)
{
	hw_vec_deinit(&objects->items);
	hw_vec_deinit(&objects->spans);
}

const struct hw_object *hw_objects_find(const struct hw_objects *objects, uint64_t elf_addr)
{
	const struct hw_address_span *span = hw_spans_find(&objects->spans, elf_addr);
	if (!span)
		return NULL;
	const struct hw_object *best = &objects->items.at[span->id];
	while (span > objects->spans.at && (--span)->start == best->start) {
		const struct hw_object *alias = &objects->items.at[span->id];
		if (elf_addr < span->end && strcspn(alias->name, "@") < strcspn(best->name, "@"))
			best = alias;
	}
	return best;
}

void hw_add_variable_name(hw_buffer *out, const char *symbol)
{
	static const char critical[] = ".gomp_critical_user_";
	if (hw_starts_with(symbol, critical)) {
		hw_buffer_add(out, symbol,
			      strlen(critical) + strcspn(symbol + strlen(critical), ".@"));
		return;
	}
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	hw_demangle(symbol, &names);
	hw_buffer_add_text(out, hw_buffer_text(&names.name));
}
