#include "symbols/pdb/pdb.h"

#include "base/text/strings.h"
#include "symbols/common/demangle.h"
#include "symbols/pdb/lines.h"

struct hw_pdb *hw_pdb_create(struct hw_pdb_file *file, struct hw_functions *functions,
			     struct hw_warnings *warnings)
{
	struct hw_pdb *pdb = hw_new(struct hw_pdb);
	*pdb = (struct hw_pdb){
		.file = file,
		.functions = functions,
		.warnings = warnings,
		.streams.types = {.file = file, .stream = HW_PDB_TYPES_STREAM},
		.streams.ids = {.file = file, .stream = HW_PDB_IDS_STREAM},
		.modules = hw_new_array(struct hw_pdb_module *, file->modules.count),
	};
	return pdb;
}

static void destroy(void *reader)
{
	struct hw_pdb *pdb = reader;
	for (size_t i = 0; i < pdb->file->modules.count; i++)
		hw_pdb_module_destroy(pdb->modules[i]);
	free(pdb->modules);
	hw_vec_deinit(&pdb->visited);
	hw_pdb_sources_deinit(&pdb->sources);
	hw_type_stream_deinit(&pdb->streams.types);
	hw_type_stream_deinit(&pdb->streams.ids);
	hw_pdb_file_destroy(pdb->file);
	free(pdb);
}

void hw_pdb_report_damage(struct hw_pdb *pdb)
{
	if (pdb->file->is_damaged)
		hw_warn_of_damage(pdb->warnings, pdb->file->path);
	pdb->file->is_damaged = false;
}

struct hw_pdb_module *hw_pdb_module_at(struct hw_pdb *pdb, uint64_t elf_addr)
{
	const struct hw_address_range *part = hw_ranges_find(&pdb->file->contributions, elf_addr);
	if (!part)
		return NULL;
	if (!pdb->modules[part->id])
		pdb->modules[part->id] = hw_pdb_module_create(pdb->file, part->id);
	return pdb->modules[part->id];
}

/** Where an address is in the PDB. */
struct position {
	struct hw_pdb_module *module;
	struct hw_pdb_body *body; ///< With its lines read; or NULL.
};

static struct position locate(struct hw_pdb *pdb, uint64_t elf_addr)
{
	struct position where = {.module = hw_pdb_module_at(pdb, elf_addr)};
	where.body = where.module ? hw_pdb_body_at(where.module, elf_addr) : NULL;
	if (where.body) {
		hw_pdb_read_lines(where.module, where.body);
		if (!where.module->is_visited)
			hw_vec_push(&pdb->visited, where.module);
		where.module->is_visited = true;
	}
	hw_pdb_report_damage(pdb);
	return where;
}

static bool covers(void *reader, uint64_t elf_addr)
{
	return locate(reader, elf_addr).body;
}

/** clang may give two lambdas one number, and MSVC's hashes say nothing, so use the line. */
static void name_lambda_by_line(hw_buffer *name, uint32_t line)
{
	const char *text = hw_buffer_text(name), *lambda = strrchr(text, '{');
	if (!line || !lambda || !hw_starts_with(lambda, "{lambda#") ||
	    strchr(lambda, '}') != hw_vec_last(name))
		return;
	name->count = (size_t)(lambda - text);
	hw_buffer_printf(name, "{lambda:%u}", line);
}

/** A body and its inlined copies have no id in common, but a name, a type and a file. */
static const struct hw_symbol_function *add_function(struct hw_pdb *pdb, const char *name,
						     uint32_t type, bool is_cxx,
						     struct hw_source_line place)
{
	if (!*name)
		return NULL;
	HW_AUTO_FREE hw_buffer parameters = {0};
	hw_pdb_add_parameters(&parameters, &pdb->streams.types, type);
	hw_cleanup(hw_names_deinit) struct hw_names names = {0};
	hw_names_from_msvc(name, is_cxx ? hw_buffer_text(&parameters) : "", &names);
	name_lambda_by_line(&names.name, place.line);
	struct hw_symbol_function draft = {
		.name = hw_buffer_text(&names.name),
		.full_name = hw_buffer_text(&names.full_name),
		.file = place.file,
		.line = place.line,
		.named_by = HW_NAMED_BY_DEBUG_INFO,
	};
	return hw_functions_add(pdb->functions, &draft, "pdb %s %s %s", draft.name, draft.full_name,
				draft.file);
}

static bool is_constructor(const char *name)
{
	const char *own = name;
	for (const char *at = name; (at = strstr(at, "::"));)
		own = at += 2;
	HW_AUTO_FREE char *class = hw_format("%.*s", (int)strcspn(own, "<"), own);
	return own != name && strstr(name, class) < own;
}

/**
 * A PDB does not say where a function is defined. MSVC's first row is its opening brace, but
 * clang's may be any statement. A constructor has the lines of its class's initializers too.
 */
static struct hw_source_line find_beginning(struct hw_pdb *pdb, struct hw_pdb_module *module,
					    const struct hw_pdb_body *body)
{
	const struct hw_pdb_row *first = NULL;
	bool takes_lowest = !is_constructor(body->name);
	hw_vec_each(row, &body->rows)
		if (row->site == HW_NONE && row->line &&
		    (!first ||
		     (takes_lowest && row->file == first->file && row->line < first->line)))
			first = row;
	if (!first)
		return (struct hw_source_line){.file = ""};
	return (struct hw_source_line){hw_pdb_source_path(&pdb->sources, module, first->file),
				       first->line};
}

static const struct hw_symbol_function *
compiled_function(struct hw_pdb *pdb, struct hw_pdb_module *module, struct hw_pdb_body *procedure)
{
	if (procedure->function)
		return procedure->function;
	hw_pdb_read_lines(module, procedure);
	HW_AUTO_FREE hw_buffer unused = {0};
	uint32_t type = procedure->type_is_id
				? hw_pdb_add_function_name(&unused, &pdb->streams, procedure->type)
				: procedure->type;
	procedure->function = add_function(pdb, procedure->name, type, module->is_cxx,
					   find_beginning(pdb, module, procedure));
	return procedure->function;
}

static const struct hw_symbol_function *
inlined_function(struct hw_pdb *pdb, struct hw_pdb_module *module, struct hw_pdb_site *site)
{
	if (site->function)
		return site->function;
	HW_AUTO_FREE hw_buffer name = {0};
	uint32_t type = hw_pdb_add_function_name(&name, &pdb->streams, site->inlinee);
	const char *file = site->line ? hw_pdb_source_path(&pdb->sources, module, site->file) : "";
	site->function = add_function(pdb, hw_buffer_text(&name), type, module->is_cxx,
				      (struct hw_source_line){file, site->line});
	return site->function;
}

static struct hw_source_line line_of(struct hw_pdb *pdb, struct hw_pdb_module *module,
				     const struct hw_pdb_row *row)
{
	if (!row || !row->line)
		return (struct hw_source_line){.file = ""};
	return (struct hw_source_line){hw_pdb_source_path(&pdb->sources, module, row->file),
				       row->line};
}

static void resolve(void *reader, uint64_t elf_addr, hw_symbol_frames *ret)
{
	struct hw_pdb *pdb = reader;
	struct position where = locate(pdb, elf_addr);
	struct hw_pdb_body *body = where.body;
	if (!body) {
		hw_vec_push(ret, (struct hw_symbol_frame){.file = ""});
		return;
	}
	for (uint32_t site = hw_pdb_site_at(body, elf_addr);; site = body->sites.at[site].caller) {
		struct hw_source_line at =
			line_of(pdb, where.module, hw_pdb_row_at(body, site, elf_addr));
		struct hw_symbol_frame frame = {.file = at.file, .line = at.line};
		if (site != HW_NONE)
			frame.function = inlined_function(pdb, where.module, &body->sites.at[site]);
		else if (body->procedure != HW_NONE)
			frame.function = compiled_function(
				pdb, where.module, &where.module->bodies.at[body->procedure]);
		if (frame.function || site == HW_NONE)
			hw_vec_push(ret, frame);
		if (site == HW_NONE)
			break;
	}
	hw_pdb_report_damage(pdb);
}

void hw_pdb_list_folded(struct hw_pdb *pdb, uint64_t elf_addr, hw_function_list *ret)
{
	struct position where = locate(pdb, elf_addr);
	if (!where.body || where.body->procedure == HW_NONE)
		return;
	const hw_address_ranges *ranges = &where.module->body_ranges;
	uint64_t entry = where.module->bodies.at[where.body->procedure].start;
	for (size_t i = hw_vec_rank(ranges, start, entry);
	     i-- > 0 && ranges->at[i].start == entry;) {
		struct hw_pdb_body *body = &where.module->bodies.at[ranges->at[i].id];
		if (body->name && compiled_function(pdb, where.module, body))
			hw_vec_push(ret, body->function);
	}
}

static void parts(void *reader, uint64_t elf_addr, hw_address_ranges *ret)
{
	struct position where = locate(reader, elf_addr);
	uint32_t procedure = where.body ? where.body->procedure : HW_NONE;
	for (uint32_t id = procedure; id != HW_NONE; id = where.module->bodies.at[id].next_part)
		hw_ranges_add(ret, where.module->bodies.at[id].start,
			      where.module->bodies.at[id].end, 0);
}

/** Gathers what explains one function. */
struct explainer {
	struct hw_pdb *pdb;
	struct hw_function_code *code;
	struct hw_map files;
	struct hw_map taken; ///< The lines that have code, or are already listed as folded.
};

/** False if it was taken before. */
static bool take_line(struct explainer *e, const char *file, uint32_t line)
{
	size_t count = e->taken.count;
	uint32_t number = hw_map_number(&e->files, (uintptr_t)file);
	return hw_map_number(&e->taken, hw_pair(number, line)) == count;
}

static void explain_range(struct explainer *e, const struct hw_code_range *range)
{
	struct position where = locate(e->pdb, range->elf_addr);
	hw_vec_push(&e->code->boundaries, range->elf_addr);
	if (!where.body)
		return;
	hw_vec_each(row, &where.body->rows) {
		if (row->end - range->elf_addr < range->size)
			hw_vec_push(&e->code->boundaries, row->end);
		if (row->start - range->elf_addr >= range->size)
			continue;
		hw_vec_push(&e->code->boundaries, row->start);
		struct hw_source_line own = line_of(e->pdb, where.module, row);
		if (row->start < row->end) {
			take_line(e, own.file, own.line);
			continue;
		}
		struct hw_source_line into = line_of(
			e->pdb, where.module, hw_pdb_row_at(where.body, row->site, row->start));
		if (own.line && into.line)
			hw_vec_push(&e->code->folded, (struct hw_folded_line){own.file, into.file,
									      own.line, into.line});
	}
}

static int ascending(const void *a, const void *b)
{
	return HW_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/** A PDB does not say on which line a variable is declared. */
static void explain(void *reader, struct hw_function_code *code)
{
	if (!covers(reader, code->entry_addr))
		return;
	struct explainer e = {.pdb = reader, .code = code};
	hw_vec_each(range, &code->ranges)
		explain_range(&e, range);
	size_t kept = 0;
	hw_vec_each(folded, &code->folded)
		if (take_line(&e, folded->file, folded->line))
			code->folded.at[kept++] = *folded;
	code->folded.count = kept;
	hw_vec_sort(&code->boundaries, ascending);
	kept = 0;
	hw_vec_each(addr, &code->boundaries)
		if (!kept || code->boundaries.at[kept - 1] != *addr)
			code->boundaries.at[kept++] = *addr;
	code->boundaries.count = kept;
	hw_map_deinit(&e.files);
	hw_map_deinit(&e.taken);
	hw_pdb_report_damage(reader);
}

static void add_lines_of(struct hw_pdb *pdb, struct hw_pdb_module *module, hw_source_lines *ret)
{
	hw_cleanup(hw_map_deinit) struct hw_map seen = {0};
	hw_vec_each(body, &module->bodies) {
		hw_pdb_read_lines(module, body);
		hw_vec_each(row, &body->rows) {
			size_t count = seen.count;
			if (row->line && row->start < row->end &&
			    hw_map_number(&seen, hw_pair(row->file, row->line)) == count)
				hw_vec_push(ret, line_of(pdb, module, row));
		}
	}
}

static void lines_with_code(void *reader, hw_source_lines *ret)
{
	struct hw_pdb *pdb = reader;
	hw_vec_each(module, &pdb->visited)
		add_lines_of(pdb, *module, ret);
	hw_pdb_report_damage(pdb);
}

static struct hw_bytes checksum(void *reader, const char *file)
{
	return hw_pdb_source_checksum(&((struct hw_pdb *)reader)->sources, file);
}

const struct hw_debug_reader hw_pdb_reader = {
	.covers = covers,
	.resolve = resolve,
	.parts = parts,
	.explain = explain,
	.lines_with_code = lines_with_code,
	.checksum = checksum,
	.destroy = destroy,
};
