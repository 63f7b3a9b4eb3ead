// DWARF 5, section 6.2.
#include "symbols/dwarf/lines.h"

#include "symbols/common/path.h"
#include "symbols/dwarf/ranges.h"

#include <assert.h>

enum { BYTES_PER_ROW = 5 }; ///< A little under what is usual, so that rows seldom have to move.

struct entry {
	const char *name;
	uint64_t dir;
	const uint8_t *md5;
	const char *path; ///< Once asked for.
};

typedef HW_VEC(struct entry) entries;

struct sequence {
	size_t first_row, row_count;
};

struct hw_line_table {
	struct hw_dwarf_format format;
	uint8_t address_step, line_range, opcode_base;
	int line_base;
	const uint8_t *operand_counts;
	entries dirs, files;
	struct hw_cursor program; ///< Zeroed once run.
	HW_VEC(struct hw_line_row) rows;
	HW_VEC(struct sequence) sequences;
	hw_address_ranges ranges; ///< The id indexes `sequences`.
};

void hw_source_files_deinit(struct hw_source_files *files)
{
	hw_interner_deinit(&files->paths);
	hw_vec_deinit(&files->md5s);
}

const uint8_t *hw_source_files_md5(struct hw_source_files *files, const char *path)
{
	uint32_t id = hw_intern(&files->paths, path);
	return id < files->md5s.count ? files->md5s.at[id] : NULL;
}

void hw_line_table_destroy(struct hw_line_table *table)
{
	if (!table)
		return;
	hw_vec_deinit(&table->dirs);
	hw_vec_deinit(&table->files);
	hw_vec_deinit(&table->rows);
	hw_vec_deinit(&table->sequences);
	hw_vec_deinit(&table->ranges);
	free(table);
}

static void read_entries(struct hw_unit *unit, struct hw_cursor *c, entries *ret)
{
	uint8_t field_count = hw_cursor_u8(c);
	struct hw_cursor layout = *c;
	for (unsigned i = 0; i < 2U * field_count; i++)
		hw_cursor_varint(c);
	uint64_t count = hw_cursor_varint(c);
	c->overrun |= count > hw_cursor_left(c);
	for (; count && !c->overrun; count--) {
		struct entry entry = {0};
		struct hw_cursor fields = layout;
		for (unsigned i = 0; i < field_count; i++) {
			uint64_t content = hw_cursor_varint(&fields);
			struct hw_dwarf_value value = hw_dwarf_read_value(
				c, &unit->lines->format, (uint32_t)hw_cursor_varint(&fields));
			if (content == DW_LNCT_path)
				entry.name = hw_unit_text(unit, value);
			else if (content == DW_LNCT_directory_index)
				entry.dir = value.number;
			else if (content == DW_LNCT_MD5 && value.form == DW_FORM_data16)
				entry.md5 = value.bytes;
		}
		hw_vec_push(ret, entry);
	}
}

/** Before DWARF 5, entries count from 1, and directory 0 is the unit's. */
static void read_old_entries(struct hw_unit *unit, struct hw_cursor *c)
{
	struct hw_line_table *table = unit->lines;
	const char *name;
	hw_vec_push(&table->dirs, (struct entry){.name = hw_die_text(&unit->root, HW_AT_COMP_DIR)});
	while ((name = hw_cursor_text(c)) && name[0])
		hw_vec_push(&table->dirs, (struct entry){.name = name});
	hw_vec_push(&table->files, (struct entry){0});
	while ((name = hw_cursor_text(c)) && name[0]) {
		hw_vec_push(&table->files,
			    (struct entry){.name = name, .dir = hw_cursor_varint(c)});
		hw_cursor_varint(c); // Time.
		hw_cursor_varint(c); // Size.
	}
}

static bool read_header(struct hw_unit *unit, uint64_t offset)
{
	struct hw_line_table *table = unit->lines;
	struct hw_dwarf_format *format = &table->format;
	struct hw_cursor c = hw_dwarf_file_read(unit->file, HW_DEBUG_LINE, offset, 12);
	const uint8_t *start = c.pos;
	uint64_t length = hw_dwarf_read_length(&c, format);
	struct hw_cursor rest = hw_dwarf_file_read(unit->file, HW_DEBUG_LINE,
						   offset + (uint64_t)(c.pos - start), length);
	format->version = (uint16_t)hw_cursor_uint(&rest, 2);
	format->address_size = unit->format.address_size;
	if (format->version >= 5)
		hw_cursor_take(&rest, 2); // The sizes of addresses and segments.
	c = hw_cursor_split(&rest, hw_cursor_uint(&rest, format->offset_size));
	table->address_step = hw_cursor_u8(&c);
	hw_cursor_take(&c, format->version >= 4 ? 2 : 1); // VLIW width, and the default is_stmt.
	table->line_base = (hw_cursor_u8(&c) ^ 0x80) - 0x80;
	table->line_range = hw_cursor_u8(&c);
	table->opcode_base = hw_cursor_u8(&c);
	table->operand_counts = hw_cursor_take(&c, table->opcode_base - 1U);
	if (c.overrun || !table->line_range || format->version < 2 || format->version > 5)
		return false;
	if (format->version >= 5) {
		read_entries(unit, &c, &table->dirs);
		read_entries(unit, &c, &table->files);
	} else {
		read_old_entries(unit, &c);
	}
	if (!c.overrun)
		table->program = rest;
	return !c.overrun;
}

static struct hw_line_table *table_of(struct hw_unit *unit)
{
	if (unit->lines)
		return unit->lines;
	unit->lines = hw_new(struct hw_line_table);
	if (hw_die_has(&unit->root, HW_AT_STMT_LIST) &&
	    !read_header(unit, hw_die_number(&unit->root, HW_AT_STMT_LIST))) {
		unit->file->damaged = true;
		unit->lines->files.count = 0;
	}
	return unit->lines;
}

static const char *dir_name(const struct hw_line_table *table, uint64_t number)
{
	const char *name = number < table->dirs.count ? table->dirs.at[number].name : NULL;
	return name ? name : "";
}

const char *hw_unit_file(struct hw_unit *unit, struct hw_source_files *files, uint64_t number)
{
	struct hw_line_table *table = table_of(unit->skeleton);
	struct entry *file = number < table->files.count ? &table->files.at[number] : NULL;
	if (!file || !file->name)
		return "";
	if (file->path)
		return file->path;
	const char *compile_dir = dir_name(table, 0);
	if (!hw_path_has_root(compile_dir) && hw_die_text(&unit->skeleton->root, HW_AT_COMP_DIR))
		compile_dir = hw_die_text(&unit->skeleton->root, HW_AT_COMP_DIR);
	const char *below = file->dir ? dir_name(table, file->dir) : "";
	HW_AUTO_FREE char *dir = hw_path_has_root(below) || !compile_dir[0]
					 ? hw_strdup(below)
					 : hw_format("%s/%s", compile_dir, below);
	HW_AUTO_FREE char *path = hw_path_resolve(dir, file->name);
	uint32_t id = hw_intern(&files->paths, path);
	if (file->md5) {
		hw_vec_extend(&files->md5s, id + 1, 0);
		files->md5s.at[id] = file->md5;
	}
	return file->path = hw_interned(&files->paths, id);
}

struct machine {
	struct hw_line_table *table;
	const hw_address_ranges *code;
	struct hw_line_row row;
	size_t first_row; ///< Of the open sequence.
};

static void start_sequence(struct machine *m)
{
	m->row = (struct hw_line_row){.file = 1, .line = 1};
	m->first_row = m->table->rows.count;
}

static void end_sequence(struct machine *m)
{
	struct hw_line_table *table = m->table;
	size_t count = table->rows.count - m->first_row;
	if (count && hw_is_live_code(m->code, table->rows.at[m->first_row].addr)) {
		hw_ranges_add(&table->ranges, table->rows.at[m->first_row].addr, m->row.addr,
			      (uint32_t)table->sequences.count);
		hw_vec_push(&table->sequences, (struct sequence){m->first_row, count});
	} else {
		table->rows.count = m->first_row;
	}
	start_sequence(m);
}

static void run_extended(struct machine *m, struct hw_cursor *program)
{
	struct hw_cursor c = hw_cursor_split(program, hw_cursor_varint(program));
	uint8_t opcode = hw_cursor_u8(&c);
	if (opcode == DW_LNE_end_sequence)
		end_sequence(m);
	else if (opcode == DW_LNE_set_address)
		m->row.addr = hw_cursor_uint(&c, HW_MIN(hw_cursor_left(&c), sizeof(uint64_t)));
}

static void run_standard(struct machine *m, struct hw_cursor *c, uint8_t opcode)
{
	struct hw_line_table *table = m->table;
	switch (opcode) {
	case DW_LNS_copy:
		hw_vec_push(&table->rows, m->row);
		break;
	case DW_LNS_advance_pc:
		m->row.addr += hw_cursor_varint(c) * table->address_step;
		break;
	case DW_LNS_advance_line:
		m->row.line += (uint32_t)hw_cursor_signed_varint(c);
		break;
	case DW_LNS_set_file:
		m->row.file = (uint32_t)hw_cursor_varint(c);
		break;
	case DW_LNS_const_add_pc:
		m->row.addr +=
			(255UL - table->opcode_base) / table->line_range * table->address_step;
		break;
	case DW_LNS_fixed_advance_pc:
		m->row.addr += hw_cursor_uint(c, 2);
		break;
	default:
		for (unsigned i = 0; i < table->operand_counts[opcode - 1]; i++)
			hw_cursor_varint(c);
	}
}

static bool run_program(struct hw_line_table *table, const hw_address_ranges *code)
{
	assert(table->line_range); // Or read_header would have left no program.
	struct machine m = {.table = table, .code = code};
	struct hw_cursor c = table->program;
	table->program = (struct hw_cursor){0};
	start_sequence(&m);
	hw_vec_reserve(&table->rows, hw_cursor_left(&c) / BYTES_PER_ROW);
	while (!c.overrun && hw_cursor_left(&c)) {
		uint8_t opcode = hw_cursor_u8(&c);
		if (opcode >= table->opcode_base) {
			unsigned special = opcode - table->opcode_base;
			m.row.addr += (uint64_t)(special / table->line_range) * table->address_step;
			m.row.line += (uint32_t)table->line_base + special % table->line_range;
			hw_vec_push(&table->rows, m.row);
		} else if (opcode) {
			run_standard(&m, &c, opcode);
		} else {
			run_extended(&m, &c);
		}
	}
	hw_ranges_sort(&table->ranges);
	return !c.overrun && m.first_row == table->rows.count;
}

void hw_unit_read_rows(struct hw_unit *unit, const hw_address_ranges *code)
{
	struct hw_line_table *table = table_of(unit->skeleton);
	if (table->program.pos && !run_program(table, code)) {
		unit->skeleton->file->damaged = true;
		table->ranges.count = 0;
	}
}

struct hw_line_rows hw_unit_sequence(struct hw_unit *unit, const hw_address_ranges *code,
				     uint64_t elf_addr)
{
	return hw_unit_nth_sequence(unit, code, elf_addr, 0);
}

struct hw_line_rows hw_unit_nth_sequence(struct hw_unit *unit, const hw_address_ranges *code,
					 uint64_t elf_addr, size_t index)
{
	hw_unit_read_rows(unit, code);
	const struct hw_line_table *table = unit->skeleton->lines;
	const struct hw_address_range *range = hw_ranges_find(&table->ranges, elf_addr);
	if (!range || index > (size_t)(range - table->ranges.at) ||
	    (range - index)->start != range->start)
		return (struct hw_line_rows){0};
	const struct sequence *sequence = &table->sequences.at[(range - index)->id];
	return (struct hw_line_rows){table->rows.at + sequence->first_row, sequence->row_count};
}

struct hw_line_rows hw_unit_rows(struct hw_unit *unit)
{
	const struct hw_line_table *table = table_of(unit->skeleton);
	return (struct hw_line_rows){table->rows.at, table->ranges.count ? table->rows.count : 0};
}
