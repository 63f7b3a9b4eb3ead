#include "runtime/loaded.h"

#include <string.h>

struct search {
	bool (*matches)(const struct hw_module *module, void *context);
	void *context;
	struct hw_module *ret;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct search *search = data;
	struct hw_module module = {.start = UINTPTR_MAX, .bias = info->dlpi_addr};
	for (size_t i = 0; i < info->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
		uintptr_t start = module.bias + segment->p_vaddr;
		if (segment->p_type == PT_DYNAMIC)
			module.dynamic = (const void *)start;
		if (segment->p_type == PT_LOAD) { // They are in order.
			module.start = start < module.start ? start : module.start;
			module.end = start + segment->p_memsz;
		}
	}
	if (!module.dynamic || module.dynamic == _DYNAMIC ||
	    !search->matches(&module, search->context))
		return 0;
	*search->ret = module;
	return 1;
}

bool hw_module_find(bool (*matches)(const struct hw_module *module, void *context), void *context,
		    struct hw_module *ret)
{
	return dl_iterate_phdr(visit, &(struct search){matches, context, ret});
}

static bool holds(const struct hw_module *module, void *address)
{
	return hw_module_holds(module, address);
}

bool hw_module_at(const void *address, struct hw_module *ret)
{
	return hw_module_find(holds, (void *)address, ret);
}

static uintptr_t value_of(const struct hw_module *module, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = module->dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/** The loader adds the bias to these, unless the segment is read-only. */
static const void *table_of(const struct hw_module *module, ElfW(Sxword) tag)
{
	uintptr_t value = value_of(module, tag);
	return (const void *)(!value || hw_module_holds(module, (void *)value)
				      ? value
				      : value + module->bias);
}

static void *function_if_named(const struct hw_module *module, uint32_t index, const char *name)
{
	enum { NOT_DEFAULT = 0x8000 };
	const ElfW(Sym) *symbol = (const ElfW(Sym) *)table_of(module, DT_SYMTAB) + index;
	const ElfW(Half) *versions = table_of(module, DT_VERSYM);
	const char *strings = table_of(module, DT_STRTAB);
	if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC ||
	    (versions && versions[index] & NOT_DEFAULT) ||
	    strcmp(strings + symbol->st_name, name) != 0)
		return NULL;
	return (void *)(module->bias + symbol->st_value);
}

static void *find_by_gnu_hash(const struct hw_module *module, const uint32_t *table,
			      const char *name)
{
	uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
	const uint32_t *buckets = (const uint32_t *)((const uintptr_t *)&table[4] + filter_words),
		       *hashes = buckets + bucket_count;
	uint32_t hash = 5381;
	for (const char *c = name; *c; c++)
		hash = hash * 33 + (uint8_t)*c;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
		uint32_t there = hashes[index - first_hashed];
		void *function =
			(there | 1) == (hash | 1) ? function_if_named(module, index, name) : NULL;
		if (function || there & 1) // The low bit ends a chain.
			return function;
	}
	return NULL;
}

void *hw_module_function(const struct hw_module *module, const char *name)
{
	const uint32_t *table = table_of(module, DT_GNU_HASH);
	if (table)
		return find_by_gnu_hash(module, table, name);
	table = table_of(module, DT_HASH); // Its second word counts the symbols.
	void *function = NULL;
	for (uint32_t index = 0; table && index < table[1] && !function; index++)
		function = function_if_named(module, index, name);
	return function;
}

bool hw_module_needs(const struct hw_module *module, const struct hw_module *library)
{
	const char *strings = table_of(module, DT_STRTAB), *soname = table_of(library, DT_STRTAB);
	if (!strings || !soname)
		return false;
	soname += value_of(library, DT_SONAME);
	for (const ElfW(Dyn) *entry = module->dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == DT_NEEDED && strcmp(strings + entry->d_un.d_val, soname) == 0)
			return true;
	return false;
}

bool hw_module_calls(const struct hw_module *module, const char *prefix,
		     const struct hw_module *library)
{
	static const ElfW(Sxword) tags[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
	const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
	const char *strings = table_of(module, DT_STRTAB);
	for (size_t i = 0; i < sizeof(tags) / sizeof(*tags); i++) {
		const ElfW(Rela) *slot = table_of(module, tags[i][0]);
		for (size_t left = value_of(module, tags[i][1]) / sizeof(*slot); left--; slot++) {
			const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(slot->r_info)];
			if (symbol->st_shndx == SHN_UNDEF &&
			    strncmp(strings + symbol->st_name, prefix, strlen(prefix)) == 0 &&
			    hw_module_holds(library, *(void **)(module->bias + slot->r_offset)))
				return true;
		}
	}
	return false;
}
