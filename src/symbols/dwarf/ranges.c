#include "symbols/dwarf/ranges.h"

enum { MAX_ENTRY_SIZE = 32 };

struct collector {
	struct hw_unit *unit;
	const hw_address_ranges *code;
	uint32_t id;
	hw_address_ranges *ranges;
	uint64_t base;
	bool base_is_discarded;
};

static void add_range(struct collector *out, uint64_t start, uint64_t end)
{
	if (hw_is_live_code(out->code, start))
		hw_ranges_add(out->ranges, start, end, out->id);
}

static void add_from_base(struct collector *out, uint64_t start, uint64_t end)
{
	if (!out->base_is_discarded)
		add_range(out, out->base + start, out->base + end);
}

static void set_base(struct collector *out, uint64_t base)
{
	out->base = base;
	out->base_is_discarded = !hw_is_live_code(out->code, base);
}

/** DWARF 4, section 2.17.3. */
static void read_ranges(struct collector *out, uint64_t offset)
{
	struct hw_unit *unit = out->unit, *skeleton = unit->skeleton;
	if (unit != skeleton)
		offset += hw_die_number(&skeleton->root, HW_AT_GNU_RANGES_BASE);
	size_t size = unit->format.address_size;
	for (;; offset += 2 * size) {
		struct hw_cursor c =
			hw_dwarf_file_read(skeleton->file, HW_DEBUG_RANGES, offset, 2 * size);
		uint64_t start = hw_cursor_uint(&c, size), end = hw_cursor_uint(&c, size);
		if (c.overrun || (!start && !end))
			return;
		if (start != (size == 4 ? UINT32_MAX : UINT64_MAX))
			add_from_base(out, start, end);
		else if (end)
			set_base(out, end);
		else // Clang's way back to absolute addresses.
			out->base = out->base_is_discarded = 0;
	}
}

static uint64_t read_address(struct collector *out, struct hw_cursor *c, uint32_t form)
{
	uint64_t addr = 0;
	hw_unit_address(out->unit, hw_dwarf_read_value(c, &out->unit->format, form), &addr);
	return addr;
}

/** DWARF 5, section 2.17.3. False at the end of the list. */
static bool read_rnglist_entry(struct collector *out, struct hw_cursor *c)
{
	uint8_t kind = hw_cursor_u8(c);
	uint32_t form = kind <= DW_RLE_startx_length ? DW_FORM_addrx : DW_FORM_addr;
	uint64_t start;
	switch (kind) {
	case DW_RLE_end_of_list:
		return false;
	case DW_RLE_base_addressx:
	case DW_RLE_base_address:
		set_base(out, read_address(out, c, form));
		break;
	case DW_RLE_startx_endx:
	case DW_RLE_start_end:
		start = read_address(out, c, form);
		add_range(out, start, read_address(out, c, form));
		break;
	case DW_RLE_startx_length:
	case DW_RLE_start_length:
		start = read_address(out, c, form);
		add_range(out, start, start + hw_cursor_varint(c));
		break;
	case DW_RLE_offset_pair:
		start = hw_cursor_varint(c);
		add_from_base(out, start, hw_cursor_varint(c));
		break;
	default:
		c->overrun = true;
	}
	if (c->overrun)
		out->unit->file->damaged = true;
	return !c->overrun;
}

static void read_rnglist(struct collector *out, struct hw_dwarf_value value)
{
	struct hw_unit *unit = out->unit;
	uint64_t offset = value.number;
	if (value.form == DW_FORM_rnglistx) {
		size_t size = unit->format.offset_size;
		struct hw_cursor c = hw_dwarf_file_read(unit->file, HW_DEBUG_RNGLISTS,
							unit->rnglists_base + offset * size, size);
		offset = unit->rnglists_base + hw_cursor_uint(&c, size);
		if (c.overrun)
			return;
	}
	for (bool more = true; more;) {
		struct hw_cursor c =
			hw_dwarf_file_read(unit->file, HW_DEBUG_RNGLISTS, offset, MAX_ENTRY_SIZE);
		const uint8_t *start = c.pos;
		more = read_rnglist_entry(out, &c);
		offset += (uint64_t)(c.pos - start);
	}
}

void hw_die_ranges(const struct hw_die *die, const hw_address_ranges *code, uint32_t id,
		   hw_address_ranges *ret)
{
	struct hw_unit *unit = die->unit;
	struct collector out = {unit, code, id, ret, unit->skeleton->base_addr, false};
	if (hw_die_has(die, HW_AT_RANGES)) {
		if (unit->format.version >= 5)
			read_rnglist(&out, die->values[HW_AT_RANGES]);
		else
			read_ranges(&out, hw_die_number(die, HW_AT_RANGES));
		return;
	}
	uint64_t start, end;
	if (!hw_die_has(die, HW_AT_LOW_PC) || !hw_die_has(die, HW_AT_HIGH_PC) ||
	    !hw_unit_address(unit, die->values[HW_AT_LOW_PC], &start))
		return;
	if (!hw_unit_address(unit, die->values[HW_AT_HIGH_PC], &end))
		end = start + hw_die_number(die, HW_AT_HIGH_PC);
	add_range(&out, start, end);
}

static uint32_t number_unit(struct hw_unit_index *index, uint64_t offset)
{
	uint32_t id = hw_map_number(&index->id_by_offset, offset);
	if (id == index->offsets.count)
		hw_vec_push(&index->offsets, offset);
	return id;
}

/** DWARF 5, section 6.1.2. A unit whose set is damaged is left for add_other_units. */
static void add_aranges(struct hw_unit_index *index, struct hw_dwarf_file *file,
			const hw_address_ranges *code)
{
	struct hw_cursor rest = hw_section_read(&file->sections[HW_DEBUG_ARANGES], 0, UINT64_MAX);
	while (!rest.overrun && hw_cursor_left(&rest)) {
		const uint8_t *set = rest.pos;
		struct hw_dwarf_format format;
		struct hw_cursor c = hw_cursor_split(&rest, hw_dwarf_read_length(&rest, &format));
		uint64_t version = hw_cursor_uint(&c, 2);
		uint64_t offset = hw_cursor_uint(&c, format.offset_size);
		size_t size = hw_cursor_uint(&c, 2); // With a segment size of 0.
		if (version != 2 || (size != 4 && size != 8))
			continue;
		hw_cursor_take(&c, (size_t)(set - c.pos) % (2 * size));
		while (!c.overrun) {
			uint64_t start = hw_cursor_uint(&c, size),
				 length = hw_cursor_uint(&c, size);
			if (hw_is_live_code(code, start))
				hw_ranges_add(&index->ranges, start, start + length,
					      number_unit(index, offset));
		}
	}
	hw_ranges_sort(&index->ranges);
}

/** Clang writes no .debug_aranges, and one binary may mix its units with gcc's. */
static void add_other_units(struct hw_unit_index *index, struct hw_dwarf_file *file,
			    const hw_address_ranges *code)
{
	hw_dwarf_file_list_units(file, UINT64_MAX);
	hw_vec_each(start, &file->starts) {
		if (hw_map_get(&index->id_by_offset, start->offset) != HW_NONE)
			continue;
		struct hw_unit *unit = hw_unit_open(file, start->offset);
		if (unit)
			hw_die_ranges(&unit->root, code, number_unit(index, start->offset),
				      &index->ranges);
	}
	hw_ranges_sort(&index->ranges);
}

struct hw_unit *hw_unit_index_find(struct hw_unit_index *index, struct hw_dwarf_file *file,
				   const hw_address_ranges *code, uint64_t elf_addr)
{
	if (!index->has_aranges) {
		index->has_aranges = true;
		add_aranges(index, file, code);
	}
	const struct hw_address_range *range = hw_ranges_find(&index->ranges, elf_addr);
	if (!range && !index->has_all_units) {
		index->has_all_units = true;
		add_other_units(index, file, code);
		range = hw_ranges_find(&index->ranges, elf_addr);
	}
	return range ? hw_unit_open(file, index->offsets.at[range->id]) : NULL;
}

void hw_unit_index_deinit(struct hw_unit_index *index)
{
	hw_vec_deinit(&index->ranges);
	hw_vec_deinit(&index->offsets);
	hw_map_deinit(&index->id_by_offset);
}
