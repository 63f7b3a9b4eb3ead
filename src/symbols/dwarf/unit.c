#include "symbols/dwarf/unit.h"

#include "symbols/dwarf/abbrev.h"
#include "symbols/dwarf/lines.h"
#include "symbols/dwarf/scopes.h"

enum {
	MAX_LENGTH_SIZE = 12,
	ROOT_SIZE = 16 << 10, ///< Enough for a unit's header and first entry.
};

struct hw_dwarf_file *hw_dwarf_file_create(struct hw_binary *elf, bool is_split)
{
	static const struct {
		const char *name, *split_name;
	} names[HW_DEBUG_SECTION_COUNT] = {
		[HW_DEBUG_INFO] = {"info", "info.dwo"},
		[HW_DEBUG_ABBREV] = {"abbrev", "abbrev.dwo"},
		[HW_DEBUG_STR] = {"str", "str.dwo"},
		[HW_DEBUG_STR_OFFSETS] = {"str_offsets", "str_offsets.dwo"},
		[HW_DEBUG_RNGLISTS] = {"rnglists", "rnglists.dwo"},
		[HW_DEBUG_RANGES] = {"ranges", NULL},
		[HW_DEBUG_ADDR] = {"addr", NULL},
		[HW_DEBUG_LINE] = {"line", NULL},
		[HW_DEBUG_LINE_STR] = {"line_str", NULL},
		[HW_DEBUG_ARANGES] = {"aranges", NULL},
		[HW_DEBUG_CU_INDEX] = {NULL, "cu_index"},
	};
	struct hw_dwarf_file *file = hw_new(struct hw_dwarf_file);
	file->elf = elf;
	file->owns_elf = is_split;
	for (size_t i = 0; i < HW_COUNT(names); i++) {
		const char *name = is_split ? names[i].split_name : names[i].name;
		if (name && !hw_section_init(&file->sections[i], elf, name))
			file->damaged = true;
	}
	return file;
}

bool hw_dwarf_file_lacked_memory(const struct hw_dwarf_file *file)
{
	for (size_t i = 0; i < HW_COUNT(file->sections); i++)
		if (file->sections[i].lacked_memory)
			return true;
	return false;
}

void hw_dwarf_file_destroy(struct hw_dwarf_file *file)
{
	if (!file)
		return;
	for (size_t i = 0; i < HW_COUNT(file->sections); i++)
		hw_section_deinit(&file->sections[i]);
	hw_vec_each(unit, &file->units) {
		if (*unit) {
			hw_line_table_destroy((*unit)->lines);
			hw_code_scopes_destroy((*unit)->scopes);
		}
		free(*unit);
	}
	hw_vec_each(abbrevs, &file->abbrevs)
		hw_abbrevs_destroy(*abbrevs);
	hw_vec_deinit(&file->units);
	hw_vec_deinit(&file->starts);
	hw_vec_deinit(&file->abbrevs);
	hw_map_deinit(&file->unit_by_offset);
	hw_map_deinit(&file->abbrevs_by_offset);
	if (file->owns_elf)
		hw_binary_destroy(file->elf);
	free(file);
}

struct hw_cursor hw_dwarf_file_read(struct hw_dwarf_file *file, enum hw_dwarf_section section,
				    uint64_t offset, uint64_t size)
{
	struct hw_cursor c = hw_section_read(&file->sections[section], offset, size);
	if (c.overrun)
		file->damaged = true;
	return c;
}

/** Where the unit at the cursor ends, or 0. */
static uint64_t read_unit_end(struct hw_dwarf_file *file, uint64_t offset, struct hw_cursor *c,
			      struct hw_dwarf_format *format)
{
	const uint8_t *start = c->pos;
	uint64_t length = hw_dwarf_read_length(c, format);
	offset += (uint64_t)(c->pos - start);
	if (!c->overrun && length && length <= file->sections[HW_DEBUG_INFO].size - offset)
		return offset + length;
	file->damaged = true;
	return 0;
}

void hw_dwarf_file_list_units(struct hw_dwarf_file *file, uint64_t offset)
{
	while (file->listed_to <= offset && file->listed_to < file->sections[HW_DEBUG_INFO].size) {
		uint64_t start = file->listed_to;
		struct hw_cursor c =
			hw_dwarf_file_read(file, HW_DEBUG_INFO, start, MAX_LENGTH_SIZE);
		struct hw_dwarf_format format;
		uint64_t end = read_unit_end(file, start, &c, &format);
		if (end)
			hw_vec_push(&file->starts, (struct hw_unit_start){start});
		file->listed_to = end ? end : UINT64_MAX;
	}
}

static const struct hw_abbrevs *abbrevs_at(struct hw_dwarf_file *file, uint64_t offset)
{
	uint32_t id = hw_map_number(&file->abbrevs_by_offset, offset);
	if (id == file->abbrevs.count)
		hw_vec_push(&file->abbrevs,
			    hw_abbrevs_create(&file->sections[HW_DEBUG_ABBREV], offset));
	return file->abbrevs.at[id];
}

/** DWARF 5, section 7.5.1. */
static bool read_header(struct hw_unit *unit, struct hw_cursor *c, uint64_t abbrev_base)
{
	struct hw_dwarf_format *format = &unit->format;
	unit->end = read_unit_end(unit->file, unit->offset, c, format);
	format->version = (uint16_t)hw_cursor_uint(c, 2);
	uint64_t abbrev_offset;
	bool is_type = unit->file->is_debug_types;
	if (format->version >= 5) {
		uint8_t type = hw_cursor_u8(c);
		format->address_size = hw_cursor_u8(c);
		abbrev_offset = hw_cursor_uint(c, format->offset_size);
		if (type == DW_UT_skeleton || type == DW_UT_split_compile)
			unit->dwo_id = hw_cursor_u64(c);
		is_type = type == DW_UT_type || type == DW_UT_split_type;
	} else {
		abbrev_offset = hw_cursor_uint(c, format->offset_size);
		format->address_size = hw_cursor_u8(c);
	}
	if (is_type) {
		unit->signature = hw_cursor_u64(c);
		unit->type_offset = hw_cursor_uint(c, format->offset_size);
	}
	if (c->overrun || !unit->end || format->version < 2 || format->version > 5 ||
	    (format->address_size != 4 && format->address_size != 8))
		return false;
	unit->abbrevs = abbrevs_at(unit->file, abbrev_base + abbrev_offset);
	return true;
}

static bool read_fields(struct hw_unit *unit, struct hw_cursor *c, struct hw_die *ret)
{
	uint64_t code = hw_cursor_varint(c);
	const struct hw_abbrev *abbrev = code ? hw_abbrevs_find(unit->abbrevs, code) : NULL;
	ret->unit = unit;
	ret->tag = abbrev ? abbrev->tag : 0;
	ret->has_children = abbrev && abbrev->has_children;
	ret->present = abbrev ? abbrev->present : 0;
	if (!abbrev)
		return !code && !c->overrun;
	struct hw_cursor rest = *c; // A copy stays in registers.
	for (size_t i = abbrev->first_field; i < abbrev->end_field; i++) {
		const struct hw_abbrev_field *field = &unit->abbrevs->fields.at[i];
		struct hw_dwarf_value value =
			hw_dwarf_read_value(&rest, &unit->format, field->form);
		if (field->form == DW_FORM_implicit_const)
			value.number = field->implicit_value;
		ret->values[field->attribute] = value;
	}
	*c = rest;
	return !c->overrun && ret->tag;
}

static bool read_root(struct hw_unit *unit, uint64_t abbrev_base)
{
	struct hw_cursor c = hw_dwarf_file_read(unit->file, HW_DEBUG_INFO, unit->offset, ROOT_SIZE);
	const uint8_t *start = c.pos;
	if (!read_header(unit, &c, abbrev_base))
		return false;
	struct hw_die *root = &unit->root;
	root->offset = unit->offset + (uint64_t)(c.pos - start);
	if (root->offset >= unit->end || !read_fields(unit, &c, root) || !root->tag)
		return false;
	unit->str_offsets_base = hw_die_number(root, HW_AT_STR_OFFSETS_BASE);
	unit->rnglists_base = hw_die_number(root, HW_AT_RNGLISTS_BASE);
	if (hw_die_has(root, HW_AT_DWO_ID))
		unit->dwo_id = hw_die_number(root, HW_AT_DWO_ID);
	return true;
}

static struct hw_unit *open_unit(struct hw_dwarf_file *file, uint64_t offset, uint64_t abbrev_base)
{
	uint32_t id = hw_map_number(&file->unit_by_offset, offset);
	if (id < file->units.count)
		return file->units.at[id];
	struct hw_unit *unit = hw_new(struct hw_unit);
	unit->file = file;
	unit->offset = offset;
	unit->skeleton = unit;
	if (!read_root(unit, abbrev_base)) {
		file->damaged = true;
		free(hw_move(unit));
	}
	hw_vec_push(&file->units, unit);
	return unit;
}

struct hw_unit *hw_unit_open(struct hw_dwarf_file *file, uint64_t offset)
{
	struct hw_unit *unit = open_unit(file, offset, 0);
	if (unit && !unit->base_addr && hw_die_has(&unit->root, HW_AT_LOW_PC))
		hw_unit_address(unit, unit->root.values[HW_AT_LOW_PC], &unit->base_addr);
	return unit;
}

struct hw_unit *hw_unit_open_next(struct hw_dwarf_file *file, uint64_t *offset)
{
	struct hw_unit *unit = NULL;
	while (!unit && *offset < file->sections[HW_DEBUG_INFO].size) {
		hw_dwarf_file_list_units(file, *offset);
		size_t rank = hw_vec_rank(&file->starts, offset, *offset);
		if (rank && file->starts.at[rank - 1].offset == *offset)
			unit = hw_unit_open(file, *offset);
		*offset =
			rank < file->starts.count ? file->starts.at[rank].offset : file->listed_to;
	}
	return unit;
}

struct hw_unit *hw_unit_open_split(struct hw_dwarf_file *file, const struct hw_unit_offsets *starts)
{
	struct hw_unit *unit = open_unit(file, starts->info, starts->abbrev);
	if (!unit)
		return NULL;
	// A split unit states no bases: its tables start right after their headers.
	bool has_headers = unit->format.version >= 5;
	uint64_t length_size = unit->format.offset_size == 8 ? MAX_LENGTH_SIZE : 4;
	unit->str_offsets_base = starts->str_offsets + (has_headers ? length_size + 4 : 0);
	unit->rnglists_base = starts->rnglists + length_size + 8;
	return unit;
}

struct hw_cursor hw_unit_cursor(struct hw_unit *unit, uint64_t offset)
{
	if (!unit->bytes) {
		struct hw_cursor all = hw_dwarf_file_read(unit->file, HW_DEBUG_INFO, unit->offset,
							  unit->end - unit->offset);
		if (all.overrun)
			return all;
		unit->bytes = all.pos;
	}
	if (offset < unit->root.offset || offset >= unit->end)
		return (struct hw_cursor){.pos = unit->bytes, .end = unit->bytes, .overrun = true};
	return hw_cursor_over(unit->bytes + (offset - unit->offset), unit->end - offset);
}

/** Reads the entry at a cursor from hw_unit_cursor. False on damage. */
static bool read_die(struct hw_unit *unit, struct hw_cursor *c, struct hw_die *ret)
{
	ret->offset = unit->end - hw_cursor_left(c);
	if (read_fields(unit, c, ret))
		return true;
	unit->file->damaged = true;
	return false;
}

bool hw_die_at(struct hw_unit *unit, uint64_t offset, struct hw_die *ret)
{
	struct hw_cursor c = hw_unit_cursor(unit, offset);
	return read_die(unit, &c, ret);
}

static bool die_in_file(struct hw_dwarf_file *file, uint64_t offset, struct hw_die *ret)
{
	hw_dwarf_file_list_units(file, offset);
	size_t rank = hw_vec_rank(&file->starts, offset, offset);
	struct hw_unit *unit = rank ? hw_unit_open(file, file->starts.at[rank - 1].offset) : NULL;
	return unit && hw_die_at(unit, offset, ret);
}

bool hw_die_follow(const struct hw_die *die, enum hw_attribute attribute, struct hw_die *ret)
{
	if (!hw_die_has(die, attribute))
		return false;
	struct hw_unit *unit = die->unit;
	struct hw_dwarf_value value = die->values[attribute];
	switch (value.form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		return hw_die_at(unit, unit->offset + value.number, ret);
	case DW_FORM_ref_addr:
		if (value.number >= unit->offset && value.number < unit->end)
			return hw_die_at(unit, value.number, ret);
		return unit->skeleton == unit && die_in_file(unit->file, value.number, ret);
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
		return unit->file->shared && die_in_file(unit->file->shared, value.number, ret);
	default:
		return false;
	}
}

static const char *text_in(struct hw_dwarf_file *file, enum hw_dwarf_section section,
			   uint64_t offset)
{
	const char *text = hw_section_text(&file->sections[section], offset);
	if (!text)
		file->damaged = true;
	return text;
}

const char *hw_unit_text(struct hw_unit *unit, struct hw_dwarf_value value)
{
	struct hw_dwarf_file *file = unit->file;
	switch (value.form) {
	case DW_FORM_string:
		return value.bytes;
	case DW_FORM_strp:
		return text_in(file, HW_DEBUG_STR, value.number);
	case DW_FORM_line_strp:
		return text_in(file, HW_DEBUG_LINE_STR, value.number);
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_strp_sup:
		return file->shared ? text_in(file->shared, HW_DEBUG_STR, value.number) : NULL;
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index: {
		size_t size = unit->format.offset_size;
		struct hw_cursor c =
			hw_dwarf_file_read(file, HW_DEBUG_STR_OFFSETS,
					   unit->str_offsets_base + value.number * size, size);
		uint64_t offset = hw_cursor_uint(&c, size);
		return c.overrun ? NULL : text_in(file, HW_DEBUG_STR, offset);
	}
	default:
		return NULL;
	}
}

const char *hw_die_text(const struct hw_die *die, enum hw_attribute attribute)
{
	return hw_die_has(die, attribute) ? hw_unit_text(die->unit, die->values[attribute]) : NULL;
}

bool hw_unit_address(struct hw_unit *unit, struct hw_dwarf_value value, uint64_t *ret)
{
	switch (value.form) {
	case DW_FORM_addr:
		*ret = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index: {
		size_t size = unit->format.address_size;
		uint64_t base = hw_die_number(&unit->skeleton->root, HW_AT_ADDR_BASE);
		struct hw_cursor c = hw_dwarf_file_read(unit->skeleton->file, HW_DEBUG_ADDR,
							base + value.number * size, size);
		*ret = hw_cursor_uint(&c, size);
		return true;
	}
	default:
		return false;
	}
}

void hw_die_walk_init(struct hw_die_walk *walk, struct hw_unit *unit, uint64_t offset)
{
	walk->cursor = hw_unit_cursor(unit, offset);
	walk->depth = 0;
	walk->damaged = !read_die(unit, &walk->cursor, &walk->die);
}

bool hw_die_walk_next(struct hw_die_walk *walk)
{
	walk->depth += walk->die.has_children;
	// Some producers leave out the last terminators of a unit.
	for (; walk->depth && !walk->damaged && hw_cursor_left(&walk->cursor); walk->depth--) {
		walk->damaged = !read_die(walk->die.unit, &walk->cursor, &walk->die);
		if (!walk->damaged && walk->die.tag)
			return true;
	}
	return false;
}
