#include "runtime/linux/interpose/dynamic_symbols.h"

#include <gnu/lib-names.h>
#include <string.h>

struct search {
	bool (*matches)(const struct hw_loaded_module *module, void *context);
	void *context;
	struct hw_loaded_module *ret;
	bool shows_ours;
};

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
	const struct search *search = data;
	struct hw_loaded_module module = {
		.start = UINTPTR_MAX, .bias = info->dlpi_addr, .path = info->dlpi_name};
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
	if (!module.dynamic || (module.dynamic == _DYNAMIC && !search->shows_ours) ||
	    !search->matches(&module, search->context))
		return 0;
	*search->ret = module;
	return 1;
}

bool hw_module_find(bool (*matches)(const struct hw_loaded_module *module, void *context),
		    void *context, struct hw_loaded_module *ret)
{
	return dl_iterate_phdr(visit, &(struct search){matches, context, ret, false});
}

static bool holds(const struct hw_loaded_module *module, void *address)
{
	return hw_module_holds(module, address);
}

bool hw_module_at(const void *address, struct hw_loaded_module *ret)
{
	return hw_module_find(holds, (void *)address, ret);
}

bool hw_own_module(struct hw_loaded_module *ret)
{
	return dl_iterate_phdr(visit, &(struct search){holds, _DYNAMIC, ret, true});
}

static uintptr_t value_of(const struct hw_loaded_module *module, ElfW(Sxword) tag)
{
	for (const ElfW(Dyn) *entry = module->dynamic; entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag == tag)
			return entry->d_un.d_val;
	return 0;
}

/** The loader adds the bias to these, unless the segment is read-only. */
static const void *table_of(const struct hw_loaded_module *module, ElfW(Sxword) tag)
{
	uintptr_t value = value_of(module, tag);
	return (const void *)(!value || hw_module_holds(module, (void *)value)
				      ? value
				      : value + module->bias);
}

/** Not strcmp: a sanitizer wraps that, and may have called us before it is ready. */
static bool are_equal(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return *a == *b;
}

struct symbol {
	const char *name, *version; ///< NULL for the default version.
	const ElfW(Sym) * *found;   ///< Optional.
	bool may_be_data;
};

static bool is_version(const struct hw_loaded_module *module, unsigned number, const char *wanted)
{
	const char *strings = table_of(module, DT_STRTAB);
	for (const char *at = table_of(module, DT_VERDEF); at;) {
		const ElfW(Verdef) *version = (const void *)at;
		const ElfW(Verdaux) *name = (const void *)(at + version->vd_aux);
		if (version->vd_ndx == number)
			return are_equal(strings + name->vda_name, wanted);
		at = version->vd_next ? at + version->vd_next : NULL;
	}
	return false;
}

/** As the loader has it, a definition with no version serves for any. */
static bool has_version(const struct hw_loaded_module *module, uint32_t index, const char *wanted)
{
	enum { NOT_DEFAULT = 0x8000 };
	const ElfW(Half) *versions = table_of(module, DT_VERSYM);
	if (!versions || versions[index] <= VER_NDX_GLOBAL)
		return true;
	return wanted ? is_version(module, versions[index] & (NOT_DEFAULT - 1), wanted)
		      : !(versions[index] & NOT_DEFAULT);
}

static void *function_if_named(const struct hw_loaded_module *module, uint32_t index,
			       struct symbol wanted)
{
	const ElfW(Sym) *symbol = (const ElfW(Sym) *)table_of(module, DT_SYMTAB) + index;
	const char *strings = table_of(module, DT_STRTAB);
	int type = ELF64_ST_TYPE(symbol->st_info);
	if (symbol->st_shndx == SHN_UNDEF ||
	    (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE &&
	     (type != STT_OBJECT || !wanted.may_be_data)) ||
	    !are_equal(strings + symbol->st_name, wanted.name) ||
	    !has_version(module, index, wanted.version))
		return NULL;
	if (wanted.found)
		*wanted.found = symbol;
	void *(*code)(void) = (void *)(module->bias + symbol->st_value);
	return type == STT_GNU_IFUNC ? code() : (void *)code;
}

static void *find_by_gnu_hash(const struct hw_loaded_module *module, const uint32_t *table,
			      struct symbol wanted)
{
	uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
	const uint32_t *buckets = (const uint32_t *)((const uintptr_t *)&table[4] + filter_words),
		       *hashes = buckets + bucket_count;
	uint32_t hash = 5381;
	for (const char *c = wanted.name; *c; c++)
		hash = hash * 33 + (uint8_t)*c;
	for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
		uint32_t there = hashes[index - first_hashed];
		void *function =
			(there | 1) == (hash | 1) ? function_if_named(module, index, wanted) : NULL;
		if (function || there & 1) // The low bit ends a chain.
			return function;
	}
	return NULL;
}

static void *find_function(const struct hw_loaded_module *module, struct symbol wanted)
{
	const uint32_t *table = table_of(module, DT_GNU_HASH);
	if (table)
		return find_by_gnu_hash(module, table, wanted);
	table = table_of(module, DT_HASH); // Its second word counts the symbols.
	void *function = NULL;
	for (uint32_t index = 0; table && index < table[1] && !function; index++)
		function = function_if_named(module, index, wanted);
	return function;
}

void *hw_module_function(const struct hw_loaded_module *module, const char *name)
{
	return find_function(module, (struct symbol){.name = name});
}

void *hw_module_export(const struct hw_loaded_module *module, const char *name)
{
	return find_function(module, (struct symbol){.name = name, .may_be_data = true});
}

const ElfW(Sym) * hw_module_symbol(const struct hw_loaded_module *module, const char *name,
				   const char *version)
{
	const ElfW(Sym) *found = NULL;
	find_function(module, (struct symbol){name, version, .found = &found});
	return found;
}

struct next_search {
	struct symbol wanted;
	bool is_past_ours;
	void *function;
};

static bool defines_next(const struct hw_loaded_module *module, void *context)
{
	struct next_search *search = context;
	search->function = search->is_past_ours ? find_function(module, search->wanted) : NULL;
	search->is_past_ours |= module->dynamic == _DYNAMIC;
	return search->function;
}

void *hw_next_function(const char *name, const char *version)
{
	struct next_search search = {{.name = name, .version = version}, false, NULL};
	struct hw_loaded_module module;
	dl_iterate_phdr(visit, &(struct search){defines_next, &search, &module, true});
	return search.function;
}

static bool has_soname(const struct hw_loaded_module *module, void *soname)
{
	const char *strings = table_of(module, DT_STRTAB);
	return strings && are_equal(strings + value_of(module, DT_SONAME), soname);
}

static void *function_in(const char *soname, const char *name)
{
	struct hw_loaded_module module;
	return hw_module_find(has_soname, (void *)soname, &module)
		       ? hw_module_function(&module, name)
		       : NULL;
}

void *hw_libc_function(const char *name)
{
	void *function = function_in(LIBC_SO, name);
	return function ? function : function_in(LIBPTHREAD_SO, name);
}

bool hw_is_libcs(const void *function)
{
	struct hw_loaded_module module;
	return hw_module_at(function, &module) &&
	       (has_soname(&module, LIBC_SO) || has_soname(&module, LIBPTHREAD_SO));
}

bool hw_module_needs(const struct hw_loaded_module *module, const struct hw_loaded_module *library)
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

bool hw_module_binds(const struct hw_loaded_module *module, const struct hw_loaded_module *library,
		     bool (*matches)(const char *name, const void *context), const void *context)
{
	static const ElfW(Sxword) tags[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
	const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
	const char *strings = table_of(module, DT_STRTAB);
	for (size_t i = 0; i < sizeof(tags) / sizeof(*tags); i++) {
		const ElfW(Rela) *slots = table_of(module, tags[i][0]);
		size_t count = value_of(module, tags[i][1]) / sizeof(*slots);
		// Those that name no symbol come first, and are most.
		for (size_t at = tags[i][0] == DT_RELA ? value_of(module, DT_RELACOUNT) : 0;
		     at < count; at++) {
			size_t index = ELF64_R_SYM(slots[at].r_info);
			if (index && symbols[index].st_shndx == SHN_UNDEF &&
			    matches(strings + symbols[index].st_name, context) &&
			    hw_module_holds(library, *(void **)(module->bias + slots[at].r_offset)))
				return true;
		}
	}
	return false;
}

static bool has_prefix(const char *name, const void *prefix)
{
	return strncmp(name, prefix, strlen(prefix)) == 0;
}

bool hw_module_calls(const struct hw_loaded_module *module, const char *prefix,
		     const struct hw_loaded_module *library)
{
	return hw_module_binds(module, library, has_prefix, prefix);
}
