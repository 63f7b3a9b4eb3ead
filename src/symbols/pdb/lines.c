#include "symbols/pdb/lines.h"

/** Adds the part of a row that lies in the body. */
static void add_row(struct hw_pdb_body *body, struct hw_pdb_row row)
{
	// These two tell a debugger how to step through code that has no line.
	enum { ALWAYS_STEP_INTO = 0xfeefee, NEVER_STEP_INTO = 0xf00f00, LAST_LINE = 0xffffff };
	if (row.line == ALWAYS_STEP_INTO || row.line == NEVER_STEP_INTO || row.line > LAST_LINE)
		row.line = 0;
	if (row.start >= body->end || row.end < row.start ||
	    (row.start < body->start && row.end <= body->start))
		return;
	row.start = HW_MAX(row.start, body->start);
	row.end = HW_MIN(row.end, body->end);
	hw_ranges_add(&body->row_ranges, row.start, row.end, (uint32_t)body->rows.count);
	hw_vec_push(&body->rows, row);
}

struct entry {
	uint32_t offset, order, file, line;
};

static int by_offset(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;
	int order = HW_COMPARE(left->offset, right->offset);
	return order ? order : HW_COMPARE(left->order, right->order);
}

/** A table has a block for each source file, and their offsets may be interleaved. */
static bool read_table(struct hw_pdb_module *module, const struct hw_address_range *table,
		       struct hw_pdb_body *body)
{
	enum { TABLE_HEADER = 12, BLOCK_HEADER = 12, ENTRY_SIZE = 8, LINE_BITS = 0xffffff };
	struct hw_cursor c = hw_pdb_from(module->subsections, table->id + sizeof(uint32_t));
	c = hw_pdb_from(hw_cursor_split(&c, hw_cursor_u32(&c)), TABLE_HEADER);
	HW_AUTO_VEC(struct entry) entries = {0};
	while (!c.overrun && hw_cursor_left(&c)) {
		uint32_t file = hw_cursor_u32(&c), count = hw_cursor_u32(&c);
		struct hw_cursor block = hw_cursor_split(&c, hw_cursor_u32(&c) - BLOCK_HEADER);
		block = hw_cursor_split(&block, (size_t)count * ENTRY_SIZE); // Columns may follow.
		c.overrun |= block.overrun;
		while (hw_cursor_left(&block)) {
			uint32_t offset = hw_cursor_u32(&block), line = hw_cursor_u32(&block);
			hw_vec_push(&entries, (struct entry){offset, (uint32_t)entries.count, file,
							     line & LINE_BITS});
		}
	}
	hw_vec_sort(&entries, by_offset);
	hw_vec_each(entry, &entries) {
		uint64_t end = entry == hw_vec_last(&entries) ? table->end
							      : table->start + entry[1].offset;
		add_row(body, (struct hw_pdb_row){table->start + entry->offset, end, entry->file,
						  entry->line, HW_NONE});
	}
	return !c.overrun;
}

static bool read_tables(struct hw_pdb_module *module, struct hw_pdb_body *body)
{
	const hw_address_ranges *tables = &module->line_tables;
	size_t first = hw_vec_rank(tables, reach, body->start);
	for (size_t i = first; i < tables->count && tables->at[i].start < body->end; i++) {
		// Folded functions each keep a table. The last goes with the last body.
		bool is_last =
			i + 1 == tables->count || tables->at[i + 1].start != tables->at[i].start;
		if (is_last && !read_table(module, &tables->at[i], body))
			return false;
	}
	return true;
}

/** What a site's annotations, a program for a small machine, can do. */
enum operation {
	END,
	SET_OFFSET,
	SET_PART,
	ADVANCE,
	SET_LENGTH,
	SET_FILE,
	ADD_TO_LINE,
	ADVANCE_WITH_LINE = 11,
	ADVANCE_WITH_LENGTH,
	LAST_OPERATION,
};

/** Big-endian, in one, two or four bytes. */
static uint32_t read_operand(struct hw_cursor *c)
{
	uint32_t first = hw_cursor_u8(c);
	if (first < 0x80)
		return first;
	c->overrun |= first >= 0xe0;
	uint32_t value = first & 0x3f;
	for (int more = first < 0xc0 ? 1 : 3; more > 0; more--)
		value = value << 8 | hw_cursor_u8(c);
	return value;
}

/** The sign is the lowest bit. */
static uint32_t add_signed(uint32_t to, uint32_t operand)
{
	return operand & 1 ? to - (operand >> 1) : to + (operand >> 1);
}

struct machine {
	struct hw_pdb_body *body;
	uint64_t addr;
	uint32_t site, file, line;
	bool knows_lines;
	bool is_open;
	struct hw_pdb_row row; ///< If open: it has begun, and ends where the next begins.
};

static void end_row(struct machine *m, uint64_t end)
{
	m->row.end = end;
	if (m->is_open)
		add_row(m->body, m->row);
	m->is_open = false;
}

static void begin_row(struct machine *m, uint32_t advance)
{
	m->addr += advance;
	end_row(m, m->addr);
	m->row = (struct hw_pdb_row){m->addr, 0, m->file, m->knows_lines ? m->line : 0, m->site};
	m->is_open = true;
}

static bool run_annotations(struct machine *m, struct hw_cursor c)
{
	for (uint32_t operation; hw_cursor_left(&c) && (operation = read_operand(&c)) != END;) {
		uint32_t operand = read_operand(&c);
		switch (operation) {
		case SET_OFFSET:
			m->addr = m->body->start + operand;
			break;
		case SET_PART: // How offsets count in a separated part is not documented.
			if (operand)
				return true;
			break;
		case ADVANCE:
			begin_row(m, operand);
			break;
		case SET_LENGTH:
			m->addr += operand;
			end_row(m, m->addr);
			break;
		case SET_FILE:
			m->file = operand;
			break;
		case ADD_TO_LINE:
			m->line = add_signed(m->line, operand);
			break;
		case ADVANCE_WITH_LINE:
			m->line = add_signed(m->line, operand >> 4);
			begin_row(m, operand & 0xf);
			break;
		case ADVANCE_WITH_LENGTH:
			// Unlike after SET_LENGTH, the next advance counts from this row's start.
			begin_row(m, read_operand(&c));
			end_row(m, m->addr + operand);
			break;
		default: // Columns, and the ends of statements.
			c.overrun |= operation > LAST_OPERATION;
		}
	}
	return !c.overrun;
}

static bool add_site(struct hw_pdb_module *module, struct hw_pdb_body *body,
		     struct hw_pdb_record record, uint32_t caller)
{
	struct hw_pdb_site site = {.inlinee = hw_pdb_read_inlinee(&record), .caller = caller};
	uint32_t known = hw_map_get(&module->inlinee_by_id, site.inlinee);
	if (known != HW_NONE) {
		site.file = module->inlinees.at[known].file;
		site.line = module->inlinees.at[known].line;
	}
	struct machine machine = {body,	     body->start, (uint32_t)body->sites.count,
				  site.file, site.line,	  .knows_lines = known != HW_NONE};
	hw_vec_push(&body->sites, site);
	return run_annotations(&machine, record.fields);
}

static bool read_sites(struct hw_pdb_module *module, struct hw_pdb_body *body)
{
	struct hw_cursor c = module->symbols;
	c = hw_pdb_from(hw_cursor_split(&c, body->scope_end), body->scope_start);
	uint32_t open = HW_NONE;
	const uint8_t *own_from = c.pos; // A separated part within it is a body of its own.
	for (struct hw_pdb_record record; hw_pdb_next_record(&c, &record);) {
		if (c.pos <= own_from)
			continue;
		if (hw_pdb_is_site(record)) {
			c.overrun |= !add_site(module, body, record, open);
			open = (uint32_t)body->sites.count - 1;
		} else if (record.kind == HW_S_INLINESITE_END && open != HW_NONE) {
			open = body->sites.at[open].caller;
		} else if (record.kind == HW_S_SEPCODE) {
			hw_cursor_u32(&record.fields);
			own_from = hw_pdb_from(module->symbols, hw_cursor_u32(&record.fields)).pos;
		}
	}
	return !c.overrun;
}

void hw_pdb_read_lines(struct hw_pdb_module *module, struct hw_pdb_body *body)
{
	if (body->has_lines)
		return;
	body->has_lines = true;
	if (!read_tables(module, body) || !read_sites(module, body)) {
		module->file->is_damaged = true;
		body->sites.count = body->rows.count = body->row_ranges.count = 0;
	}
	hw_ranges_sort(&body->row_ranges);
}

uint32_t hw_pdb_site_at(const struct hw_pdb_body *body, uint64_t elf_addr)
{
	const hw_address_ranges *ranges = &body->row_ranges;
	uint32_t innermost = HW_NONE;
	for (size_t i = hw_vec_rank(ranges, start, elf_addr);
	     i-- > 0 && ranges->at[i].reach > elf_addr;) {
		uint32_t site = body->rows.at[ranges->at[i].id].site;
		if (elf_addr < ranges->at[i].end && site != HW_NONE &&
		    (innermost == HW_NONE || site > innermost))
			innermost = site;
	}
	return innermost;
}

const struct hw_pdb_row *hw_pdb_row_at(const struct hw_pdb_body *body, uint32_t site,
				       uint64_t elf_addr)
{
	const hw_address_ranges *ranges = &body->row_ranges;
	for (size_t i = hw_vec_rank(ranges, start, elf_addr);
	     i-- > 0 && ranges->at[i].reach > elf_addr;) {
		const struct hw_pdb_row *row = &body->rows.at[ranges->at[i].id];
		if (elf_addr < row->end && row->site == site)
			return row;
	}
	return NULL;
}
