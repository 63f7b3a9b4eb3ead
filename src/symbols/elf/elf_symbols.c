#include "base/text/strings.h"
#include "binary/elf/elf_file.h"
#include "binary/elf/elf_tables.h"
#include "symbols/elf/mini_debug.h"
#include "symbols/tables/symbol_format.h"

enum { VERSION_HIDDEN = 0x8000 };

static bool is_code(const struct hw_binary *elf, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	if (type == STT_FUNC || type == STT_GNU_IFUNC)
		return symbol->st_shndx != SHN_UNDEF;
	// Assembly often leaves out `.type`. Local labels are addresses within a function.
	return type == STT_NOTYPE && symbol->st_shndx < elf->sections.count &&
	       elf->sections.at[symbol->st_shndx].is_code &&
	       (symbol->st_size || GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
}

static bool is_variable(const GElf_Sym *symbol)
{
	return GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_size &&
	       symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS;
}

static bool is_old_version(const char *name, Elf_Data *versions, int index)
{
	GElf_Versym version;
	if (versions)
		return gelf_getversym(versions, index, &version) && version & VERSION_HIDDEN;
	const char *at = strchr(name, '@');
	return at && at[1] != '@';
}

static uint8_t binding_of(const GElf_Sym *symbol)
{
	int binding = GELF_ST_BIND(symbol->st_info);
	return binding == STB_LOCAL  ? HW_BINDING_LOCAL
	       : binding == STB_WEAK ? HW_BINDING_WEAK
				     : HW_BINDING_GLOBAL;
}

static uint8_t type_of(const GElf_Sym *symbol)
{
	switch (GELF_ST_TYPE(symbol->st_info)) {
	case STT_FUNC:
		return HW_SYMBOL_FUNCTION;
	case STT_GNU_IFUNC:
		return HW_SYMBOL_RESOLVER;
	case STT_OBJECT:
		return HW_SYMBOL_VARIABLE;
	default:
		return HW_SYMBOL_LABEL;
	}
}

/** Adds the SHT_SYMTAB or SHT_DYNSYM. False if the file has none. */
static bool add_table(struct hw_symtab *symtab, const struct hw_binary *elf, uint32_t type)
{
	const struct hw_binary_section *section = hw_elf_section_of_type(elf, type);
	Elf_Data *data = hw_elf_data(elf, section), *versions = NULL;
	if (!data)
		return false;
	if (type == SHT_DYNSYM)
		versions = hw_elf_data(elf, hw_elf_section_of_type(elf, SHT_GNU_versym));
	uint32_t file = HW_NONE;
	GElf_Sym symbol;
	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		bool is_file = GELF_ST_TYPE(symbol.st_info) == STT_FILE;
		if (!is_file &&
		    !(symtab->holds_variables ? is_variable(&symbol) : is_code(elf, &symbol)))
			continue;
		const char *name = hw_elf_text(elf, section->link, symbol.st_name);
		if (is_file) {
			// GNU ld lists the symbols that it made local after a file with no name.
			file = name && name[0] ? (uint32_t)symtab->files.count : HW_NONE;
			hw_vec_push(&symtab->files, name);
		} else if (name && name[0]) {
			bool is_static = GELF_ST_BIND(symbol.st_info) == STB_LOCAL &&
					 GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
			hw_vec_push(&symtab->symbols,
				    (struct hw_symbol){
					    .name = name,
					    .start = symbol.st_value,
					    .end = symbol.st_value + symbol.st_size,
					    .file = is_static ? file : HW_NONE,
					    .binding = binding_of(&symbol),
					    .type = type_of(&symbol),
					    .is_old_version = is_old_version(name, versions, i),
					    .is_dynamic = type == SHT_DYNSYM,
				    });
		}
	}
	return true;
}

/** For a stripped Go program, adds the functions that its runtime knows. */
static void add_go_table(struct hw_symtab *symtab, const struct hw_binary *elf)
{
	struct hw_go_table table;
	if (!hw_given_memory(hw_elf_go_table(elf, &table)))
		return;
	struct hw_go_function function;
	for (size_t i = 0; i < table.count; i++)
		if (hw_go_table_at(&table, i, &function) && *function.name)
			hw_vec_push(&symtab->symbols,
				    (struct hw_symbol){function.name, function.start, function.end,
						       HW_NONE, .binding = HW_BINDING_GLOBAL,
						       .type = HW_SYMBOL_FUNCTION});
}

static void add_symbols(struct hw_symtab *symtab, const struct hw_binary *binary,
			const struct hw_binary *debug, const hw_address_ranges *extents)
{
	if ((!debug || !add_table(symtab, debug, SHT_SYMTAB)) &&
	    !add_table(symtab, binary, SHT_SYMTAB) && !symtab->holds_variables)
		add_go_table(symtab, binary);
	add_table(symtab, binary, SHT_DYNSYM);
}

static bool has_symbols(const struct hw_binary *elf)
{
	return hw_elf_section_of_type(elf, SHT_SYMTAB);
}

/** GNU's default linker cannot. */
static bool linker_can_fold(const struct hw_binary *elf)
{
	if (hw_binary_section(elf, ".note.gnu.gold-version"))
		return true;
	const Elf_Data *data = hw_elf_data(elf, hw_binary_section(elf, ".comment"));
	for (size_t at = 0, size; data && at < data->d_size; at += size + 1) {
		const char *text = (const char *)data->d_buf + at;
		size = strnlen(text, data->d_size - at);
		if (at + size < data->d_size &&
		    (hw_starts_with(text, "Linker: ") || hw_starts_with(text, "mold ")))
			return true;
	}
	return false;
}

const struct hw_symbol_format hw_elf_symbols = {
	.add_symbols = add_symbols,
	.has_symbols = has_symbols,
	.linker_can_fold = linker_can_fold,
	.open_inner_debug_file = hw_open_mini_debug,
};
