// The Linux Standard Base Core Specification, "Exception Frames", and DWARF 5, section 6.4.1.
#include "binary/tables/frame_table.h"

enum {
	NATIVE = 0x00,
	ULEB128 = 0x01,
	UDATA4 = 0x03,
	UDATA8 = 0x04,
	SDATA4 = 0x0b,
	SDATA8 = 0x0c,
	FORMAT_MASK = 0x0f,
	FROM_FIELD = 0x10,
	FROM_SECTION = 0x30,
	BASE_MASK = 0x70,
};

enum { LARGEST_CIE = 1024 }; ///< They take some 30 bytes, and are read again for each entry.

uint64_t hw_frame_table_address(const struct hw_frame_table *table, struct hw_cursor *c,
				uint8_t encoding)
{
	uint64_t base = 0;
	if ((encoding & BASE_MASK) == FROM_FIELD)
		base = table->elf_addr + (uint64_t)(c->pos - table->bytes);
	else if ((encoding & BASE_MASK) == FROM_SECTION)
		base = table->elf_addr;
	switch (encoding & FORMAT_MASK) {
	case NATIVE:
		return base + (table->is_32_bit ? hw_cursor_u32(c) : hw_cursor_u64(c));
	case ULEB128:
		return base + hw_cursor_varint(c);
	case UDATA4:
		return base + hw_cursor_u32(c);
	case SDATA4:
		return base + (uint64_t)(int32_t)hw_cursor_u32(c);
	case UDATA8:
	case SDATA8:
		return base + hw_cursor_u64(c);
	default:
		c->overrun = true;
		return 0;
	}
}

/** An FDE or a CIE. */
struct record {
	struct hw_cursor body; ///< Overrun if there is none.
	bool is_cie;
	uint64_t cie_offset;
};

static struct record record_at(const struct hw_frame_table *table, uint64_t offset)
{
	if (offset >= table->size)
		return (struct record){.body.overrun = true};
	struct hw_cursor c = hw_cursor_over(table->bytes + offset, table->size - offset);
	uint64_t length = hw_cursor_u32(&c);
	bool is_wide = length == UINT32_MAX;
	c = hw_cursor_split(&c, is_wide ? hw_cursor_u64(&c) : length);
	uint64_t id_offset = (uint64_t)(c.pos - table->bytes);
	uint64_t id = is_wide ? hw_cursor_u64(&c) : hw_cursor_u32(&c);
	if (table->is_debug_frame)
		return (struct record){c, id == (is_wide ? UINT64_MAX : UINT32_MAX), id};
	return (struct record){c, id == 0, id_offset - id};
}

/** Consumes all before the initial instructions. Returns whether entries have augmentation data. */
static bool read_cie(const struct hw_frame_table *table, struct hw_cursor *c, uint8_t *encoding)
{
	uint8_t version = hw_cursor_u8(c);
	const char *augmentation = hw_cursor_text(c);
	if (version >= 4)
		hw_cursor_take(c, 2); // The sizes of addresses and segments.
	hw_cursor_varint(c);	      // Code alignment.
	hw_cursor_varint(c);	      // Data alignment.
	if (version == 1)	      // Return address column.
		hw_cursor_u8(c);
	else
		hw_cursor_varint(c);
	*encoding = NATIVE;
	if (c->overrun || augmentation[0] != 'z') {
		c->overrun = c->overrun || augmentation[strspn(augmentation, "S")];
		return false;
	}
	struct hw_cursor data = hw_cursor_split(c, hw_cursor_varint(c));
	for (const char *letter = augmentation + 1;; letter++) {
		if (*letter == 'R')
			*encoding = hw_cursor_u8(&data);
		else if (*letter == 'P')
			hw_frame_table_address(table, &data, hw_cursor_u8(&data));
		else if (*letter == 'L')
			hw_cursor_u8(&data);
		else if (*letter != 'S')
			break;
	}
	c->overrun |= data.overrun;
	return true;
}

enum hw_frame_found hw_frame_table_next(const struct hw_frame_table *table, uint64_t *offset,
					struct hw_frame_entry *ret)
{
	struct record fde = record_at(table, *offset);
	struct hw_cursor *c = &fde.body;
	if (c->overrun)
		return HW_FRAME_END;
	*offset = (uint64_t)(c->end - table->bytes);
	if (fde.is_cie)
		return HW_FRAME_COMMON;
	struct record cie = record_at(table, fde.cie_offset);
	if (cie.body.overrun || !cie.is_cie || hw_cursor_left(&cie.body) > LARGEST_CIE)
		return HW_FRAME_DAMAGED;
	bool has_data = read_cie(table, &cie.body, &ret->encoding);
	ret->start = hw_frame_table_address(table, c, ret->encoding);
	ret->end = ret->start + hw_frame_table_address(table, c, ret->encoding & FORMAT_MASK);
	if (has_data)
		hw_cursor_take(c, hw_cursor_varint(c));
	ret->initial_instructions = cie.body;
	ret->instructions = *c;
	return c->overrun || cie.body.overrun ? HW_FRAME_DAMAGED : HW_FRAME_ENTRY;
}

struct hw_frame_index hw_frame_index_read(const struct hw_frame_table *header)
{
	enum { VERSION, TABLE_ENCODING, COUNT_ENCODING, PAIR_ENCODING, FIELDS };
	struct hw_frame_index index = {0};
	if (header->size < FIELDS)
		return index;
	const uint8_t *fields = header->bytes;
	index.pairs = hw_cursor_over(fields + FIELDS, header->size - FIELDS);
	index.table_addr = hw_frame_table_address(header, &index.pairs, fields[TABLE_ENCODING]);
	index.count = hw_frame_table_address(header, &index.pairs, fields[COUNT_ENCODING]);
	index.encoding = fields[PAIR_ENCODING];
	return index;
}
