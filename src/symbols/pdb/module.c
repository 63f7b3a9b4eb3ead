#include "symbols/pdb/module.h"

enum { C13_SIGNATURE = 4, CXX = 1 };
enum { LINES = 0xf2, CHECKSUMS = 0xf4, INLINEE_LINES = 0xf6 }; ///< Kinds of subsection.

static bool is_procedure(uint16_t kind)
{
	return kind == HW_S_LPROC32 || kind == HW_S_GPROC32 || kind == HW_S_LPROC32_ID ||
	       kind == HW_S_GPROC32_ID;
}

static void add_body(struct hw_pdb_module *module, struct hw_pdb_body body)
{
	if (!body.start || body.end <= body.start)
		return;
	uint32_t id = (uint32_t)module->bodies.count;
	body.next_part = HW_NONE;
	if (body.procedure < id) {
		body.next_part = module->bodies.at[body.procedure].next_part;
		module->bodies.at[body.procedure].next_part = id;
	}
	hw_ranges_add(&module->body_ranges, body.start, body.end, id);
	hw_vec_push(&module->bodies, body);
}

static bool add_procedure(struct hw_pdb_module *module, struct hw_pdb_record record, uint32_t next)
{
	struct hw_cursor *c = &record.fields;
	struct hw_pdb_body body = {
		.procedure = (uint32_t)module->bodies.count,
		.type_is_id = record.kind == HW_S_LPROC32_ID || record.kind == HW_S_GPROC32_ID,
		.scope_start = next,
	};
	hw_cursor_u32(c);
	body.scope_end = hw_cursor_u32(c);
	hw_cursor_u32(c);
	uint32_t size = hw_cursor_u32(c);
	hw_cursor_take(c, 8); // Where its prologue ends and its epilogue begins.
	body.type = hw_cursor_u32(c);
	body.start = hw_pdb_read_address(module->file, c);
	body.end = body.start + size;
	hw_cursor_u8(c);
	body.name = hw_pdb_name(c);
	add_body(module, body);
	return !c->overrun;
}

/** Profile-guided builds move a procedure's cold blocks away, and list them after it. */
static bool add_separated(struct hw_pdb_module *module, struct hw_cursor c, uint32_t next)
{
	struct hw_pdb_body body = {.procedure = HW_NONE, .scope_start = next};
	hw_cursor_u32(&c);
	body.scope_end = hw_cursor_u32(&c);
	uint32_t size = hw_cursor_u32(&c);
	hw_cursor_u32(&c);
	uint32_t offset = hw_cursor_u32(&c), parent_offset = hw_cursor_u32(&c);
	body.start = hw_pdb_address(module->file, hw_pdb_u16(&c), offset);
	body.end = body.start + size;
	uint64_t parent = hw_pdb_address(module->file, hw_pdb_u16(&c), parent_offset);
	for (size_t i = module->bodies.count; i-- > 0 && body.procedure == HW_NONE;)
		if (parent >= module->bodies.at[i].start && parent < module->bodies.at[i].end)
			body.procedure = module->bodies.at[i].procedure;
	add_body(module, body);
	return !c.overrun;
}

static bool read_symbols(struct hw_pdb_module *module)
{
	struct hw_cursor c = module->symbols;
	bool is_sound = !hw_cursor_left(&c) || hw_cursor_u32(&c) == C13_SIGNATURE;
	for (struct hw_pdb_record record; is_sound && hw_pdb_next_record(&c, &record);) {
		uint32_t next = (uint32_t)(c.pos - module->symbols.pos);
		if (is_procedure(record.kind))
			is_sound = add_procedure(module, record, next);
		else if (record.kind == HW_S_SEPCODE)
			is_sound = add_separated(module, record.fields, next);
		else if (record.kind == HW_S_COMPILE3)
			module->is_cxx = hw_cursor_u8(&record.fields) == CXX;
	}
	return is_sound && !c.overrun;
}

static void add_line_table(struct hw_pdb_module *module, struct hw_cursor *c, uint32_t offset)
{
	uint64_t start = hw_pdb_read_address(module->file, c);
	hw_pdb_u16(c);
	uint32_t size = hw_cursor_u32(c);
	if (start)
		hw_ranges_add(&module->line_tables, start, start + size, offset);
}

static void add_inlinees(struct hw_pdb_module *module, struct hw_cursor *c)
{
	bool lists_more_files = hw_cursor_u32(c) == 1;
	while (!c->overrun && hw_cursor_left(c)) {
		uint32_t id = hw_cursor_u32(c), file = hw_cursor_u32(c), line = hw_cursor_u32(c);
		if (lists_more_files)
			hw_cursor_take(c, hw_cursor_u32(c) * sizeof(uint32_t));
		uint32_t number = hw_map_number(&module->inlinee_by_id, id);
		if (number == module->inlinees.count)
			hw_vec_push(&module->inlinees, (struct hw_pdb_inlinee){file, line});
	}
}

static bool read_subsections(struct hw_pdb_module *module)
{
	struct hw_cursor c = module->subsections;
	while (!c.overrun && hw_cursor_left(&c)) {
		uint32_t offset = (uint32_t)(c.pos - module->subsections.pos);
		uint32_t kind = hw_cursor_u32(&c), size = hw_cursor_u32(&c);
		struct hw_cursor contents = hw_cursor_split(&c, size);
		hw_pdb_align(&c, size);
		if (kind == LINES)
			add_line_table(module, &contents, offset);
		else if (kind == INLINEE_LINES)
			add_inlinees(module, &contents);
		else if (kind == CHECKSUMS)
			module->checksums = contents;
		c.overrun |= contents.overrun;
	}
	hw_ranges_sort(&module->line_tables);
	return !c.overrun;
}

static void add_assembly(struct hw_pdb_module *module)
{
	HW_AUTO_FREE hw_address_ranges bare = {0};
	hw_ranges_sort(&module->body_ranges);
	hw_vec_each(table, &module->line_tables)
		if (!hw_ranges_find(&module->body_ranges, table->start))
			hw_vec_push(&bare, *table);
	hw_vec_each(table, &bare)
		add_body(module,
			 (struct hw_pdb_body){table->start, table->end, .procedure = HW_NONE});
	hw_ranges_sort(&module->body_ranges);
}

struct hw_pdb_module *hw_pdb_module_create(struct hw_pdb_file *file, uint32_t index)
{
	const struct hw_pdb_module_entry *entry = &file->modules.at[index];
	struct hw_pdb_module *module = hw_new(struct hw_pdb_module);
	module->file = file;
	module->symbols = module->subsections = module->checksums = hw_msf_nothing();
	if (!entry->symbols_size && !entry->lines_size)
		return module;
	struct hw_cursor c = hw_msf_whole(&file->msf, entry->stream);
	module->symbols = hw_cursor_split(&c, entry->symbols_size);
	hw_cursor_take(&c, entry->old_lines_size);
	module->subsections = hw_cursor_split(&c, entry->lines_size);
	if (read_symbols(module) && read_subsections(module)) {
		add_assembly(module);
		return module;
	}
	// Damage is noticed only some way past its start, so trust nothing.
	file->is_damaged = true;
	module->symbols = hw_msf_nothing();
	module->bodies.count = module->body_ranges.count = 0;
	return module;
}

void hw_pdb_module_destroy(struct hw_pdb_module *module)
{
	if (!module)
		return;
	hw_vec_each(body, &module->bodies) {
		hw_vec_deinit(&body->sites);
		hw_vec_deinit(&body->rows);
		hw_vec_deinit(&body->row_ranges);
	}
	hw_vec_deinit(&module->bodies);
	hw_vec_deinit(&module->body_ranges);
	hw_vec_deinit(&module->line_tables);
	hw_vec_deinit(&module->inlinees);
	hw_map_deinit(&module->inlinee_by_id);
	hw_map_deinit(&module->path_by_file);
	free(module);
}

struct hw_pdb_body *hw_pdb_body_at(const struct hw_pdb_module *module, uint64_t elf_addr)
{
	const struct hw_address_range *range = hw_ranges_find(&module->body_ranges, elf_addr);
	return range ? &module->bodies.at[range->id] : NULL;
}
