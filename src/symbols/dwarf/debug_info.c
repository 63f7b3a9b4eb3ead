#include "symbols/dwarf/debug_info.h"

#include "base/text/strings.h"
#include "base/workers.h"
#include "symbols/dwarf/coroutines.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/ranges.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/split.h"
#include "symbols/dwarf/type_units.h"

struct hw_debug_info {
	const struct hw_debug_search *search;
	const hw_address_ranges *code;
	struct hw_symtab *symtab;
	struct hw_functions *functions;
	struct hw_dwarf_file *file;
	struct hw_split_files split;
	struct hw_type_units type_units;
	struct hw_unit_index units;
	struct hw_source_files sources;
	HW_VEC(struct hw_unit *) visited;
	/** By the address in memory of the entry that inlined calls refer to. */
	struct hw_map function_by_origin;
};

struct hw_debug_info *hw_debug_info_create(struct hw_binary *elf,
					   const struct hw_debug_search *search,
					   struct hw_symtab *symtab, struct hw_functions *functions)
{
	struct hw_debug_info *info = hw_new(struct hw_debug_info);
	info->search = search;
	info->code = &search->binary->code;
	info->symtab = symtab;
	info->functions = functions;
	info->file = hw_dwarf_file_create(elf, false);
	struct hw_binary *shared = hw_find_shared_debug_file(search, elf);
	if (shared) {
		info->file->shared = hw_dwarf_file_create(shared, false);
		info->file->shared->owns_elf = true;
	}
	return info;
}

static void destroy(void *reader)
{
	struct hw_debug_info *info = reader;
	hw_split_files_deinit(&info->split);
	hw_type_units_deinit(&info->type_units);
	hw_dwarf_file_destroy(info->file->shared);
	hw_dwarf_file_destroy(info->file);
	hw_unit_index_deinit(&info->units);
	hw_source_files_deinit(&info->sources);
	hw_map_deinit(&info->function_by_origin);
	hw_vec_deinit(&info->visited);
	free(info);
}

static void report_damage(struct hw_debug_info *info, const struct hw_unit *unit)
{
	struct hw_dwarf_file *files[] = {info->file, info->file->shared, unit ? unit->file : NULL};
	// The files refer to each other, so one that had no room makes the others look damaged.
	for (size_t i = 0; i < HW_COUNT(files); i++) {
		if (!files[i] || !hw_dwarf_file_lacked_memory(files[i]))
			continue;
		hw_warn_of_no_room(info->search->warnings, files[i]->elf->path);
		return;
	}
	for (size_t i = 0; i < HW_COUNT(files); i++) {
		if (!files[i] || !files[i]->damaged)
			continue;
		files[i]->damaged = false;
		hw_warn_of_damage(info->search->warnings, files[i]->elf->path);
	}
}

struct hw_unit *hw_debug_info_unit_at(struct hw_debug_info *info, uint64_t elf_addr)
{
	struct hw_unit *unit = hw_unit_index_find(&info->units, info->file, info->code, elf_addr);
	return unit ? hw_split_files_join(&info->split, info->search, unit) : NULL;
}

struct hw_unit *hw_debug_info_next_unit(struct hw_debug_info *info, struct hw_unit_pass *pass)
{
	struct hw_unit *unit = hw_unit_open_next(info->file, &pass->info_offset);
	if (unit)
		return hw_split_files_join(&info->split, info->search, unit);
	return hw_unit_open_next(hw_type_units_section(&info->type_units, info->file->elf),
				 &pass->types_offset);
}

bool hw_debug_info_follow(struct hw_debug_info *info, const struct hw_die *die,
			  enum hw_attribute attribute, struct hw_die *ret)
{
	if (!hw_die_has(die, attribute) || die->values[attribute].form != DW_FORM_ref_sig8)
		return hw_die_follow(die, attribute, ret);
	return hw_type_units_find(&info->type_units, info->file, die->values[attribute].number,
				  ret);
}

/** Where an address is in the DWARF. */
struct position {
	struct hw_unit *unit; ///< Or NULL.
	struct hw_code_scopes *scopes;
	uint32_t scope; ///< The innermost, or HW_NONE.
};

/** The unit with the address, which is then among the visited; or NULL. */
static struct hw_unit *visit(struct hw_debug_info *info, uint64_t elf_addr)
{
	struct hw_unit *unit = hw_debug_info_unit_at(info, elf_addr);
	if (unit && !unit->is_visited) {
		unit->is_visited = true;
		hw_vec_push(&info->visited, unit);
	}
	return unit;
}

static struct position locate(struct hw_debug_info *info, uint64_t elf_addr)
{
	struct position where = {.unit = visit(info, elf_addr), .scope = HW_NONE};
	if (where.unit) {
		where.scopes = hw_unit_scopes(where.unit, info->code);
		where.scope = hw_code_scopes_find(where.scopes, elf_addr);
	}
	return where;
}

enum { READ_SCOPES, READ_ROWS, READ_STEP_COUNT };

/**
 * The two steps may run at once, as they share no section. Scopes are read from the entries, ranges
 * and addresses, and rows from the line tables and their strings.
 */
static void read_visited(void *context, size_t step)
{
	const struct hw_debug_info *info = context;
	hw_vec_each(unit, &info->visited) {
		if (step == READ_SCOPES)
			hw_unit_scopes(*unit, info->code);
		else
			hw_unit_read_rows(*unit, info->code);
	}
}

static void read_expected(void *reader)
{
	struct hw_debug_info *info = reader;
	hw_work_on_each(READ_STEP_COUNT, read_visited, info);
}

const char *hw_debug_info_file(struct hw_debug_info *info, const struct hw_declaration *declaration)
{
	struct hw_unit *unit = declaration->file_unit;
	return unit ? hw_unit_file(unit, &info->sources, declaration->file) : "";
}

/** glibc defines `__poll`, and its users call the alias `poll`. */
static void prefer_public_name(struct hw_debug_info *info, const struct hw_declaration *function,
			       struct hw_names *names)
{
	const char *name = hw_buffer_text(&names->name);
	if (name[0] != '_' || !function->is_external)
		return;
	const char *public_name = hw_symtab_public_name(info->symtab, name);
	if (!public_name && function->linkage_name)
		public_name = hw_symtab_public_name(info->symtab, function->linkage_name);
	if (public_name)
		hw_demangle(public_name, names);
}

/** Whether the one-definition rule makes the name mean one function in every unit. */
static bool is_unique(const struct hw_declaration *function, const char *full_name)
{
	// Clang marks the members of local and anonymous classes as external.
	return function->is_external && !strstr(full_name, "(anonymous namespace)") &&
	       !strstr(full_name, "$_") && !strstr(full_name, ")::");
}

const struct hw_symbol_function *hw_debug_info_function(struct hw_debug_info *info,
							const struct hw_declaration *declaration)
{
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	enum hw_mangling mangling = hw_declaration_names(declaration, info->code, &names);
	if (!names.name.count)
		return NULL;
	if (mangling == HW_MANGLED_NOT)
		prefer_public_name(info, declaration, &names);
	struct hw_symbol_function draft = {
		.name = hw_buffer_text(&names.name),
		.full_name = hw_buffer_text(&names.full_name),
		.file = hw_debug_info_file(info, declaration),
		.line = declaration->line,
		.named_by = HW_NAMED_BY_DEBUG_INFO,
	};
	// Units may reach one header by different paths.
	if (mangling == HW_MANGLED_CXX && is_unique(declaration, draft.full_name))
		return hw_functions_add(info->functions, &draft, "unique %s", draft.full_name);
	// Only lambdas share a name and a line, and clang records no column for other functions.
	uint32_t column = strstr(draft.name, "{lambda:") ? declaration->column : 0;
	// Rust's hash differs between the crates that instantiate one function.
	return hw_functions_add(info->functions, &draft, "source %s %s:%u:%u",
				mangling == HW_MANGLED_RUST ? draft.name : draft.full_name,
				draft.file, draft.line, column);
}

/** NULL if the scope's entry has no name, or says less than a symbol would. */
static const struct hw_symbol_function *name_scope(struct hw_debug_info *info,
						   const struct position *where,
						   const struct hw_code_scope *scope)
{
	struct hw_die die, origin;
	if (!hw_die_at(where->unit, scope->offset, &die))
		return NULL;
	uint32_t *known = NULL;
	if (scope->caller != HW_NONE && hw_die_follow(&die, HW_AT_ORIGIN, &origin)) {
		uintptr_t key = (uintptr_t)hw_unit_cursor(origin.unit, origin.offset).pos;
		known = hw_map_at(&info->function_by_origin, key);
		if (*known != HW_NONE)
			return info->functions->items.at[*known];
	}
	struct hw_declaration declaration;
	hw_declaration_read(&die, &declaration);
	hw_declaration_find_coroutine(&declaration, info->code);
	hw_declaration_place(&declaration, info->code);
	// With -gline-tables-only, clang gives `step` for `Grid<int>::step`, and nothing else.
	bool is_bare = !declaration.linkage_name && !declaration.line;
	const struct hw_symbol *symbol = NULL;
	if (is_bare && scope->caller == HW_NONE)
		symbol = hw_symtab_find(info->symtab,
					where->scopes->ranges.at[scope->first_range].start);
	if (symbol && hw_starts_with(symbol->name, "_Z"))
		return NULL;
	const struct hw_symbol_function *function = hw_debug_info_function(info, &declaration);
	if (known && function)
		*known = function->id;
	return function;
}

static const struct hw_symbol_function *
function_of(struct hw_debug_info *info, const struct position *where, struct hw_code_scope *scope)
{
	if (scope->function != HW_NONE)
		return info->functions->items.at[scope->function];
	const struct hw_symbol_function *function = name_scope(info, where, scope);
	if (function)
		scope->function = function->id;
	return function;
}

static void resolve(void *reader, uint64_t elf_addr, hw_symbol_frames *ret)
{
	struct hw_debug_info *info = reader;
	struct position where = locate(info, elf_addr);
	struct hw_symbol_frame frame = {.file = ""};
	if (where.unit) {
		struct hw_line_rows rows = hw_unit_sequence(where.unit, info->code, elf_addr);
		size_t rank = hw_vec_rank(&rows, addr, elf_addr);
		if (rank) {
			frame.file =
				hw_unit_file(where.unit, &info->sources, rows.at[rank - 1].file);
			frame.line = rows.at[rank - 1].line;
		}
	}
	for (uint32_t id = where.scope; id != HW_NONE;) {
		struct hw_code_scope *scope = &where.scopes->items.at[id];
		frame.function = function_of(info, &where, scope);
		if ((id = scope->caller) == HW_NONE)
			break;
		if (frame.function)
			hw_vec_push(ret, frame);
		frame.file = hw_unit_file(where.unit, &info->sources, scope->call_file);
		frame.line = scope->call_line;
	}
	hw_vec_push(ret, frame);
	report_damage(info, where.unit);
}

size_t hw_debug_info_folded_line(struct hw_debug_info *info, struct hw_unit *unit,
				 const struct hw_symbol_function *function, uint64_t elf_addr,
				 struct hw_symbol_frame *ret)
{
	size_t count = 0;
	uint32_t nearest = UINT32_MAX;
	for (struct hw_line_rows rows;
	     unit && (rows = hw_unit_nth_sequence(unit, info->code, elf_addr, count)).count;
	     count++) {
		size_t rank = hw_vec_rank(&rows, addr, elf_addr);
		if (!rank || rows.at[0].line < function->line || rows.at[0].line >= nearest ||
		    !hw_equal(hw_unit_file(unit, &info->sources, rows.at[0].file), function->file))
			continue;
		nearest = rows.at[0].line;
		ret->file = hw_unit_file(unit, &info->sources, rows.at[rank - 1].file);
		ret->line = rows.at[rank - 1].line;
	}
	return count;
}

bool hw_debug_info_function_at(struct hw_debug_info *info, uint64_t elf_addr, struct hw_die *ret)
{
	struct position where = locate(info, elf_addr);
	const struct hw_code_scope *scopes = where.scope == HW_NONE ? NULL : where.scopes->items.at;
	return scopes && hw_die_at(where.unit, scopes[scopes[where.scope].outermost].offset, ret);
}

static void find_parts(void *reader, uint64_t elf_addr, hw_address_ranges *ret)
{
	struct hw_debug_info *info = reader;
	struct position where = locate(info, elf_addr);
	if (where.scope == HW_NONE)
		return;
	const struct hw_code_scopes *scopes = where.scopes;
	uint32_t id = scopes->items.at[where.scope].outermost;
	for (size_t i = scopes->items.at[id].first_range;
	     i < scopes->ranges.count && scopes->ranges.at[i].id == id; i++)
		hw_vec_push(ret, scopes->ranges.at[i]);
}

/** `files` holds the paths that `lines` numbers. */
static uint32_t *line_slot(struct hw_map *files, struct hw_map *lines, const char *file,
			   uint32_t line)
{
	return hw_map_at(lines, hw_pair(hw_map_number(files, (uintptr_t)file), line));
}

static void add_folded_lines(struct hw_debug_info *info, const struct position *where,
			     struct hw_function_code *code)
{
	hw_cleanup(hw_map_deinit) struct hw_map files = {0}, taken = {0};
	hw_vec_each(range, &code->ranges) {
		struct hw_line_rows rows =
			hw_unit_sequence(where->unit, info->code, range->elf_addr);
		size_t first = hw_vec_rank(&rows, addr, range->elf_addr - 1);
		size_t end = hw_vec_rank(&rows, addr, range->elf_addr + range->size - 1);
		for (size_t i = first, owner = first; i < end; i++) {
			owner = HW_MAX(owner, i);
			while (owner + 1 < end && rows.at[owner + 1].addr == rows.at[i].addr)
				owner++;
			const struct hw_line_row *row = &rows.at[i], *into = &rows.at[owner];
			const char *file = hw_unit_file(where->unit, &info->sources, row->file);
			if (i == owner)
				*line_slot(&files, &taken, file, row->line) = 0;
			else if (row->line && into->line)
				hw_vec_push(&code->folded,
					    (struct hw_folded_line){
						    .file = file,
						    .into_file = hw_unit_file(where->unit,
									      &info->sources,
									      into->file),
						    .line = row->line,
						    .into_line = into->line,
					    });
		}
	}
	// The line of an inlined call is not folded away: the callee's code is its code.
	for (size_t i = 0; where->scope != HW_NONE && i < where->scopes->items.count; i++) {
		const struct hw_code_scope *scope = &where->scopes->items.at[i];
		if (scope->outermost != where->scopes->items.at[where->scope].outermost)
			continue;
		const char *file = hw_unit_file(where->unit, &info->sources, scope->call_file);
		*line_slot(&files, &taken, file, scope->call_line) = 0;
	}
	size_t kept = 0;
	hw_vec_each(folded, &code->folded) {
		uint32_t *slot = line_slot(&files, &taken, folded->file, folded->line);
		if (*slot == HW_NONE)
			code->folded.at[kept++] = *folded;
		*slot = 0;
	}
	code->folded.count = kept;
}

static void add_variables(struct hw_debug_info *info, struct hw_unit *unit, uint64_t offset,
			  struct hw_function_code *code)
{
	hw_cleanup(hw_map_deinit) struct hw_map index_by_origin = {0};
	uint32_t nested_depth = UINT32_MAX; // Of a function defined within this one.
	struct hw_die_walk walk;
	hw_die_walk_init(&walk, unit, offset);
	while (hw_die_walk_next(&walk)) {
		if (walk.depth <= nested_depth)
			nested_depth = walk.die.tag == DW_TAG_subprogram ? walk.depth : UINT32_MAX;
		if (nested_depth != UINT32_MAX || walk.die.tag != DW_TAG_variable)
			continue;
		struct hw_declaration variable;
		hw_declaration_read(&walk.die, &variable);
		const struct hw_die *first = &variable.first;
		if (!variable.name || !variable.line || hw_die_has(first, HW_AT_ARTIFICIAL) ||
		    hw_die_has(first, HW_AT_DECLARATION))
			continue;
		uintptr_t key = (uintptr_t)hw_unit_cursor(first->unit, first->offset).pos;
		if (hw_map_number(&index_by_origin, key) == code->variables.count)
			hw_vec_push(&code->variables,
				    (struct hw_source_line){hw_debug_info_file(info, &variable),
							    variable.line});
	}
}

static int ascending(const void *a, const void *b)
{
	return HW_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_boundaries(struct hw_debug_info *info, const struct position *where,
			   struct hw_function_code *code)
{
	hw_vec_each(range, &code->ranges) {
		hw_vec_push(&code->boundaries, range->elf_addr);
		struct hw_line_rows rows =
			hw_unit_sequence(where->unit, info->code, range->elf_addr);
		size_t end = hw_vec_rank(&rows, addr, range->elf_addr + range->size - 1);
		for (size_t i = hw_vec_rank(&rows, addr, range->elf_addr); i < end; i++)
			hw_vec_push(&code->boundaries, rows.at[i].addr);
	}
	if (where->scope != HW_NONE) {
		const struct hw_code_scopes *scopes = where->scopes;
		const struct hw_code_scope *outermost =
			&scopes->items.at[scopes->items.at[where->scope].outermost];
		for (size_t i = outermost->first_range;
		     i < HW_MIN(outermost->end_range, scopes->ranges.count); i++) {
			hw_vec_push(&code->boundaries, scopes->ranges.at[i].start);
			hw_vec_push(&code->boundaries, scopes->ranges.at[i].end);
		}
	}
	hw_vec_sort(&code->boundaries, ascending);
	size_t kept = 0;
	hw_vec_each(addr, &code->boundaries) {
		size_t rank = hw_vec_rank(&code->ranges, elf_addr, *addr);
		const struct hw_code_range *range = rank ? &code->ranges.at[rank - 1] : NULL;
		if (range && *addr - range->elf_addr < range->size &&
		    (!kept || code->boundaries.at[kept - 1] != *addr))
			code->boundaries.at[kept++] = *addr;
	}
	code->boundaries.count = kept;
}

/** Gathers one unit's lines. Most come many times, and a small cache drops nearly all repeats. */
struct line_gatherer {
	struct hw_unit *unit;
	struct hw_source_files *sources;
	hw_source_lines *lines;
	uint64_t recent[4096];
};

static void gather_line(struct line_gatherer *gatherer, uint32_t file, uint32_t line)
{
	uint64_t *recent = &gatherer->recent[(file * 1021 + line) % HW_COUNT(gatherer->recent)];
	if (!line || *recent == hw_pair(file, line))
		return;
	*recent = hw_pair(file, line);
	hw_vec_push(gatherer->lines,
		    (struct hw_source_line){hw_unit_file(gatherer->unit, gatherer->sources, file),
					    line});
}

static void lines_with_code(void *reader, hw_source_lines *ret)
{
	struct hw_debug_info *info = reader;
	hw_vec_each(unit, &info->visited) {
		struct line_gatherer gatherer = {*unit, &info->sources, .lines = ret};
		struct hw_line_rows rows = hw_unit_rows(*unit);
		hw_vec_each(row, &rows)
			if (row == hw_vec_last(&rows) || row[1].addr != row->addr)
				gather_line(&gatherer, row->file, row->line);
		const struct hw_code_scopes *scopes = hw_unit_scopes(*unit, info->code);
		hw_vec_each(scope, &scopes->items)
			if (scope->caller != HW_NONE)
				gather_line(&gatherer, scope->call_file, scope->call_line);
	}
}

static void explain(void *reader, struct hw_function_code *code)
{
	struct hw_debug_info *info = reader;
	struct position where = locate(info, code->entry_addr);
	if (where.unit) {
		add_boundaries(info, &where, code);
		add_folded_lines(info, &where, code);
	}
	if (where.scope != HW_NONE) {
		const struct hw_code_scope *scopes = where.scopes->items.at;
		add_variables(info, where.unit, scopes[scopes[where.scope].outermost].offset, code);
	}
	report_damage(info, where.unit);
}

static struct hw_bytes find_checksum(void *reader, const char *path)
{
	struct hw_debug_info *info = reader;
	const uint8_t *md5 = hw_source_files_md5(&info->sources, path);
	return (struct hw_bytes){(const char *)md5, md5 ? HW_MD5_SIZE : 0};
}

static bool covers(void *reader, uint64_t elf_addr)
{
	return hw_debug_info_unit_at(reader, elf_addr);
}

static void expect(void *reader, uint64_t elf_addr)
{
	visit(reader, elf_addr);
}

const struct hw_debug_reader hw_dwarf_reader = {
	.covers = covers,
	.expect = expect,
	.read_expected = read_expected,
	.resolve = resolve,
	.parts = find_parts,
	.explain = explain,
	.lines_with_code = lines_with_code,
	.checksum = find_checksum,
	.destroy = destroy,
};
