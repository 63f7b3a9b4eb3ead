#include "symbols/symbols.h"

#include "base/text/strings.h"
#include "symbols/common/demangle.h"
#include "symbols/pdb/publics.h"
#include "symbols/pdb/search.h"
#include "symbols/pdb/statics.h"
#include "symbols/symbols_private.h"
#include "symbols/tables/jumps.h"
#include "symbols/tables/symbol_format.h"
#include "symbols/tables/variants.h"
#include "symbols/variables/variable_names.h"
#include "symbols/x86_64/machine_code.h"

#include <inttypes.h>

struct hw_error *hw_symbols_create(const struct hw_symbols_source *source, struct hw_symbols **ret)
{
	struct hw_binary *binary;
	struct hw_error *err = hw_binary_create(source->fd, source->path, &binary);
	if (err)
		return err;
	struct hw_symbols *symbols = hw_new(struct hw_symbols);
	symbols->binary = binary;
	symbols->search = (struct hw_debug_search){binary, source->search_dirs, &symbols->warnings};
	*ret = symbols;
	return NULL;
}

void hw_symbols_destroy(struct hw_symbols *symbols)
{
	if (!symbols)
		return;
	hw_exports_deinit(&symbols->exports);
	hw_plt_deinit(&symbols->plt);
	hw_map_deinit(&symbols->import_numbers);
	hw_vec_deinit(&symbols->import_names);
	hw_folds_deinit(&symbols->folds);
	hw_vec_deinit(&symbols->function_by_symbol);
	hw_symtab_deinit(&symbols->symtab);
	hw_extents_deinit(&symbols->extents);
	hw_vec_each(source, &symbols->sources)
		source->does->destroy(source->reader);
	hw_vec_deinit(&symbols->sources);
	hw_binary_destroy(symbols->debug_file);
	hw_functions_deinit(&symbols->functions);
	hw_warnings_deinit(&symbols->warnings);
	hw_binary_destroy(symbols->binary);
	free(symbols);
}

bool hw_symbols_exports(struct hw_symbols *symbols, const char *name)
{
	hw_binary_read_exports(symbols->binary, &symbols->exports);
	return hw_exports_find(&symbols->exports, name) != HW_NONE;
}

const hw_texts *hw_symbols_warnings(const struct hw_symbols *symbols)
{
	return &symbols->warnings.texts;
}

static void add_symbol_tables(const struct hw_symbols *symbols, struct hw_symtab *symtab)
{
	hw_symbol_format_of(symbols->binary)
		->add_symbols(symtab, symbols->binary, symbols->debug_file,
			      &symbols->extents.ranges);
}

static void add_source(struct hw_symbols *symbols, const struct hw_debug_reader *does, void *reader)
{
	hw_vec_push(&symbols->sources, (struct hw_debug_source){does, reader});
}

static void load_pdb(struct hw_symbols *symbols)
{
	const struct hw_binary *binary = symbols->binary;
	const struct hw_pe *pe = hw_binary_is_pe(binary) ? hw_pe_of(binary) : NULL;
	if (!pe || !pe->pdb_path)
		return;
	struct hw_pdb_binary wanted = {pe->guid, pe->age, pe->image_base, binary->path,
				       pe->pdb_path};
	struct hw_pdb_file *file = hw_pdb_find(&wanted, &symbols->search.dirs, &symbols->warnings);
	if (!file)
		return;
	symbols->pdb = hw_pdb_create(file, &symbols->functions, &symbols->warnings);
	add_source(symbols, &hw_pdb_reader, symbols->pdb);
	hw_symtab_add_publics(&symbols->symtab, symbols->pdb, binary, &symbols->extents.ranges);
}

void hw_symbols_load(struct hw_symbols *symbols)
{
	if (symbols->is_loaded)
		return;
	symbols->is_loaded = true;
	struct hw_binary *binary = symbols->binary;
	if (hw_binary_has_changed(binary)) {
		hw_warnings_add(&symbols->warnings,
				"%s was overwritten before its names were read, so it has none.",
				binary->path);
		return;
	}
	if (!hw_has_dwarf(binary))
		symbols->debug_file = hw_find_debug_file(&symbols->search);
	struct hw_binary *debug = symbols->debug_file ? symbols->debug_file : binary;

	struct hw_symtab *symtab = &symbols->symtab;
	hw_extents_init(&symbols->extents, binary);
	load_pdb(symbols);
	const struct hw_symbol_format *format = hw_symbol_format_of(binary);
	// Exports would only repeat a PDB's publics, and one that was renamed would pass for a
	// fold.
	if (!symtab->symbols.count || format->has_symbols(debug))
		add_symbol_tables(symbols, symtab);
	hw_symtab_finish(symtab, &binary->code, &symbols->extents.ranges);
	hw_symtab_add_variants(symtab, binary, &symbols->extents.ranges);
	symbols->folds.linker_folds =
		format->linker_can_fold(binary) || format->linker_can_fold(debug);
	hw_vec_extend(&symbols->function_by_symbol, symtab->symbols.count, 0xff);

	if (hw_has_dwarf(debug)) {
		symbols->debug_info =
			hw_debug_info_create(debug, &symbols->search, symtab, &symbols->functions);
		add_source(symbols, &hw_dwarf_reader, symbols->debug_info);
	}
}

const struct hw_plt *hw_symbols_plt(struct hw_symbols *symbols)
{
	if (!symbols->has_plt && !hw_binary_has_changed(symbols->binary))
		hw_plt_init(&symbols->plt, symbols->binary, &symbols->symtab);
	symbols->has_plt = true;
	return &symbols->plt;
}

static const struct hw_symbol_function *add_unplaced(struct hw_symbols *symbols, const char *name,
						     const char *full_name,
						     enum hw_name_source named_by)
{
	struct hw_symbol_function draft = {
		.name = name, .full_name = full_name, .file = "", .named_by = named_by};
	return hw_functions_add(&symbols->functions, &draft, "unplaced %s", full_name);
}

static const struct hw_symbol_function *name_stub(struct hw_symbols *symbols, const char *target)
{
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	hw_demangle(target, &names);
	hw_buffer_add_text(&names.name, "@plt");
	hw_buffer_add_text(&names.full_name, "@plt");
	return add_unplaced(symbols, hw_buffer_text(&names.name), hw_buffer_text(&names.full_name),
			    HW_NAMED_BY_PLT);
}

const char *hw_symbols_name_import(struct hw_symbols *symbols, const char *import)
{
	uint32_t id = hw_map_number(&symbols->import_numbers, (uintptr_t)import);
	if (id == symbols->import_names.count) {
		hw_cleanup(hw_names_deinit) struct hw_names names = {0};
		hw_demangle(import, &names);
		hw_vec_push(&symbols->import_names,
			    hw_arena_strdup(&symbols->binary->arena, hw_buffer_text(&names.name)));
	}
	return symbols->import_names.at[id];
}

/** gcc's LTO tells statics of one name apart by a number: `helper.lto_priv.1`. */
static unsigned long lto_number(const char *name)
{
	static const char prefix[] = ".lto_priv.";
	const char *suffix = name + hw_symbol_stem_size(name);
	return hw_starts_with(suffix, prefix) ? strtoul(suffix + strlen(prefix), NULL, 10) : 0;
}

const struct hw_symbol_function *hw_symbols_name_symbol(struct hw_symbols *symbols,
							const struct hw_symbol *symbol)
{
	uint32_t *known = &symbols->function_by_symbol.at[symbol - symbols->symtab.symbols.at];
	if (*known != HW_NONE)
		return symbols->functions.items.at[*known];
	const struct hw_symbol *original = hw_symtab_original(&symbols->symtab, symbol);
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	enum hw_mangling mangling = hw_demangle(original->name, &names);
	// A clone is local to its file even if it was made from an inline function that many share.
	bool is_static = mangling == HW_MANGLED_NOT ||
			 (mangling == HW_MANGLED_CXX && hw_is_file_local(original->name));
	uint32_t file = is_static ? original->file : HW_NONE;
	struct hw_symbol_function draft = {
		.name = hw_buffer_text(&names.name),
		.full_name = hw_buffer_text(&names.full_name),
		.file = file == HW_NONE ? "" : symbols->symtab.files.at[file],
		.named_by = HW_NAMED_BY_SYMBOL,
	};
	const struct hw_symbol_function *function =
		hw_functions_add(&symbols->functions, &draft, "symbol %s %u %lu", draft.full_name,
				 file, lto_number(original->name));
	*known = function->id;
	return function;
}

static const struct hw_symbol_function *name_by_position(struct hw_symbols *symbols,
							 const struct hw_address_range *entry)
{
	const char *binary = hw_base_name(symbols->binary->path);
	HW_AUTO_FREE char *name = entry ? hw_format("%s+0x%" PRIx64, binary, entry->start)
				  : binary[0] == '[' ? hw_strdup(binary)
						     : hw_format("[%s]", binary);
	return add_unplaced(symbols, name, name,
			    entry ? HW_NAMED_BY_UNWIND_TABLE : HW_NAMED_BY_NOTHING);
}

/** What the tables other than debug information know of an address. At most one is set. */
struct bounds {
	struct hw_address_range stub; ///< Zeroed if there is none.
	const struct hw_address_range *unwind_entry;
	const struct hw_symbol *symbol;
};

static struct bounds find_bounds(struct hw_symbols *symbols, uint64_t elf_addr)
{
	struct bounds found = {0};
	uint64_t home = hw_extents_home(&symbols->extents, elf_addr);
	// Stubs go first: mold gives them symbols of its own, such as `memcpy$plt`.
	if (hw_plt_holds(symbols->binary, elf_addr))
		found.stub = hw_plt_find(hw_symbols_plt(symbols), symbols->binary, elf_addr);
	else
		found.symbol = hw_symtab_find(&symbols->symtab, home);
	if (!found.stub.end && !found.symbol)
		found.unwind_entry = hw_ranges_find(&symbols->extents.ranges, home);
	return found;
}

/** The one to ask about an address, which may yet know nothing of it; or NULL. */
static const struct hw_debug_source *source_at(const struct hw_symbols *symbols, uint64_t elf_addr)
{
	// A miss is dear, as it has to look at every unit.
	if (!symbols->sources.count || !hw_ranges_find(&symbols->binary->code, elf_addr) ||
	    hw_plt_holds(symbols->binary, elf_addr))
		return NULL;
	const struct hw_debug_source *source = symbols->sources.at;
	while (source < hw_vec_last(&symbols->sources) &&
	       !source->does->covers(source->reader, elf_addr))
		source++;
	return source;
}

void hw_symbols_expect(struct hw_symbols *symbols, uint64_t elf_addr)
{
	hw_symbols_load(symbols);
	const struct hw_debug_source *source = source_at(symbols, elf_addr);
	if (source && source->does->expect)
		source->does->expect(source->reader, elf_addr);
}

void hw_symbols_read_expected(struct hw_symbols *symbols)
{
	hw_vec_each(source, &symbols->sources)
		if (source->does->read_expected)
			source->does->read_expected(source->reader);
}

static void resolve(struct hw_symbols *symbols, uint64_t elf_addr, hw_symbol_frames *ret)
{
	hw_symbols_load(symbols);
	ret->count = 0;
	const struct hw_debug_source *source = source_at(symbols, elf_addr);
	if (source)
		source->does->resolve(source->reader, elf_addr, ret);
	else
		hw_vec_push(ret, (struct hw_symbol_frame){.file = ""});
	struct hw_symbol_frame *outermost = hw_vec_last(ret);
	if (outermost->function)
		return;
	struct bounds found = find_bounds(symbols, elf_addr);
	outermost->function = found.stub.end
				      ? name_stub(symbols, symbols->plt.targets.at[found.stub.id])
			      : found.symbol ? hw_symbols_name_symbol(symbols, found.symbol)
					     : name_by_position(symbols, found.unwind_entry);
}

void hw_symbols_resolve_alias(struct hw_symbols *symbols, uint64_t elf_addr, uint16_t alias,
			      hw_symbol_frames *ret)
{
	resolve(symbols, elf_addr, ret);
	struct hw_fold *fold = hw_folds_find(&symbols->folds, &symbols->symtab,
					     hw_extents_home(&symbols->extents, elf_addr));
	if (fold)
		hw_symbols_unfold(symbols, fold, elf_addr, alias, ret);
	else if (symbols->pdb)
		hw_symbols_unfold_procedures(symbols, elf_addr, ret);
}

void hw_symbols_resolve(struct hw_symbols *symbols, uint64_t elf_addr, hw_symbol_frames *ret)
{
	hw_symbols_resolve_alias(symbols, elf_addr, 0, ret);
}

/** The ranges of the function at an address, the one with its entry first. */
static void find_parts(struct hw_symbols *symbols, uint64_t elf_addr, hw_address_ranges *ret)
{
	hw_symbols_load(symbols);
	const struct hw_debug_source *source = source_at(symbols, elf_addr);
	if (source)
		source->does->parts(source->reader, elf_addr, ret);
	if (ret->count)
		return;
	struct bounds found = find_bounds(symbols, elf_addr);
	if (found.symbol)
		hw_symtab_parts(&symbols->symtab, found.symbol, ret);
	else if (found.stub.end || found.unwind_entry)
		hw_vec_push(ret, found.stub.end ? found.stub : *found.unwind_entry);
	if (ret->count)
		hw_extents_add_distant(&symbols->extents, ret->at[0].start, ret);
}

uint64_t hw_symbols_entry(struct hw_symbols *symbols, uint64_t elf_addr)
{
	HW_AUTO_FREE hw_address_ranges parts = {0};
	find_parts(symbols, elf_addr, &parts);
	return parts.count ? parts.at[0].start : 0;
}

bool hw_symbols_code(struct hw_symbols *symbols, uint64_t elf_addr, struct hw_function_code *ret)
{
	ret->ranges.count = ret->boundaries.count = ret->folded.count = ret->variables.count = 0;
	HW_AUTO_FREE hw_address_ranges parts = {0};
	find_parts(symbols, elf_addr, &parts);
	ret->entry_addr = parts.count ? parts.at[0].start : 0;
	hw_ranges_sort(&parts);
	uint64_t done = 0; // Aliases, and the two symbol tables, repeat ranges.
	hw_vec_each(part, &parts) {
		if (part->start < done)
			continue;
		done = part->end;
		size_t size = part->end - part->start;
		const uint8_t *bytes = hw_binary_loaded_bytes(symbols->binary, part->start, size);
		if (!bytes)
			return false;
		hw_vec_push(&ret->ranges, (struct hw_code_range){part->start, bytes, size});
	}
	const struct hw_debug_source *source = source_at(symbols, ret->entry_addr);
	ret->has_lines = source && source->does->covers(source->reader, ret->entry_addr);
	return ret->ranges.count;
}

void hw_symbols_explain(struct hw_symbols *symbols, struct hw_function_code *code)
{
	const struct hw_debug_source *source = source_at(symbols, code->entry_addr);
	if (source)
		source->does->explain(source->reader, code);
}

void hw_function_code_deinit(struct hw_function_code *code)
{
	hw_vec_deinit(&code->ranges);
	hw_vec_deinit(&code->boundaries);
	hw_vec_deinit(&code->folded);
	hw_vec_deinit(&code->variables);
}

void hw_symbols_lines_with_code(struct hw_symbols *symbols, hw_source_lines *ret)
{
	hw_vec_each(source, &symbols->sources)
		source->does->lines_with_code(source->reader, ret);
}

/** The import that the call or jump before the address names, or NULL. */
static const char *import_before(struct hw_symbols *symbols, uint64_t return_addr)
{
	struct hw_binary *binary = symbols->binary;
	const uint8_t *call = hw_binary_loaded_bytes(binary, return_addr - HW_DIRECT_CALL_SIZE,
						     HW_DIRECT_CALL_SIZE);
	uint64_t target = call && binary->is_native ? hw_arch_call_target(call, return_addr) : 0;
	if (hw_plt_holds(binary, target)) {
		struct hw_address_range stub = hw_plt_find(hw_symbols_plt(symbols), binary, target);
		return stub.end ? symbols->plt.targets.at[stub.id] : NULL;
	}
	// Most calls of a PE file pass through no thunk.
	return hw_binary_is_pe(binary)
		       ? hw_slot_before(hw_symbols_plt(symbols), binary, return_addr)
		       : NULL;
}

const char *hw_symbols_imported_callee(struct hw_symbols *symbols, uint64_t return_addr)
{
	hw_symbols_load(symbols);
	const char *import = import_before(symbols, return_addr);
	return import ? hw_symbols_name_import(symbols, import) : NULL;
}

void hw_symbols_name_variables(struct hw_symbols *symbols, struct hw_variable_query *queries,
			       size_t count)
{
	hw_symbols_load(symbols);
	struct hw_binary *binary = symbols->binary;
	hw_cleanup(hw_symtab_deinit) struct hw_symtab variables = {.holds_variables = true};
	if (count && !hw_binary_has_changed(binary))
		add_symbol_tables(symbols, &variables);
	HW_AUTO_FREE hw_address_ranges everywhere = {0};
	hw_ranges_add(&everywhere, 0, UINT64_MAX, 0);
	hw_ranges_sort(&everywhere);
	hw_symtab_finish(&variables, &everywhere, &symbols->extents.ranges);
	hw_name_variables(binary, &variables, symbols->debug_info, queries, count);
	if (symbols->pdb)
		hw_pdb_name_variables(symbols->pdb, queries, count);
}

struct hw_bytes hw_symbols_source_checksum(struct hw_symbols *symbols, const char *file)
{
	struct hw_bytes checksum = {0};
	hw_vec_each(source, &symbols->sources)
		checksum = checksum.size ? checksum : source->does->checksum(source->reader, file);
	return checksum;
}
