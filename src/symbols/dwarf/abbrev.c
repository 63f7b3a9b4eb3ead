#include "symbols/dwarf/abbrev.h"

static enum hw_attribute kept_as(uint64_t name)
{
	static const struct {
		uint16_t name;
		enum hw_attribute attribute;
	} kept[] = {
		{DW_AT_name, HW_AT_NAME},
		{DW_AT_type, HW_AT_TYPE},
		{DW_AT_decl_file, HW_AT_DECL_FILE},
		{DW_AT_decl_line, HW_AT_DECL_LINE},
		{DW_AT_decl_column, HW_AT_DECL_COLUMN},
		{DW_AT_linkage_name, HW_AT_LINKAGE_NAME},
		{DW_AT_MIPS_linkage_name, HW_AT_LINKAGE_NAME},
		{DW_AT_abstract_origin, HW_AT_ORIGIN},
		{DW_AT_specification, HW_AT_ORIGIN},
		{DW_AT_external, HW_AT_EXTERNAL},
		{DW_AT_artificial, HW_AT_ARTIFICIAL},
		{DW_AT_declaration, HW_AT_DECLARATION},
		{DW_AT_location, HW_AT_LOCATION},
		{DW_AT_const_value, HW_AT_LOCATION},
		{DW_AT_byte_size, HW_AT_BYTE_SIZE},
		{DW_AT_bit_size, HW_AT_BIT_SIZE},
		{DW_AT_data_member_location, HW_AT_MEMBER_LOCATION},
		{DW_AT_count, HW_AT_COUNT},
		{DW_AT_lower_bound, HW_AT_LOWER_BOUND},
		{DW_AT_upper_bound, HW_AT_UPPER_BOUND},
		{DW_AT_signature, HW_AT_SIGNATURE},
		{DW_AT_import, HW_AT_IMPORT},
		{DW_AT_call_file, HW_AT_CALL_FILE},
		{DW_AT_call_line, HW_AT_CALL_LINE},
		{DW_AT_call_origin, HW_AT_ORIGIN},
		{DW_AT_call_return_pc, HW_AT_LOW_PC},
		{DW_AT_call_pc, HW_AT_CALL_PC},
		{DW_AT_call_tail_call, HW_AT_TAIL_CALL},
		{DW_AT_GNU_tail_call, HW_AT_TAIL_CALL},
		{DW_AT_low_pc, HW_AT_LOW_PC},
		{DW_AT_high_pc, HW_AT_HIGH_PC},
		{DW_AT_ranges, HW_AT_RANGES},
		{DW_AT_language, HW_AT_LANGUAGE},
		{DW_AT_comp_dir, HW_AT_COMP_DIR},
		{DW_AT_stmt_list, HW_AT_STMT_LIST},
		{DW_AT_dwo_name, HW_AT_DWO_NAME},
		{DW_AT_GNU_dwo_name, HW_AT_DWO_NAME},
		{DW_AT_GNU_dwo_id, HW_AT_DWO_ID},
		{DW_AT_str_offsets_base, HW_AT_STR_OFFSETS_BASE},
		{DW_AT_addr_base, HW_AT_ADDR_BASE},
		{DW_AT_GNU_addr_base, HW_AT_ADDR_BASE},
		{DW_AT_rnglists_base, HW_AT_RNGLISTS_BASE},
		{DW_AT_GNU_ranges_base, HW_AT_GNU_RANGES_BASE},
	};
	for (size_t i = 0; i < HW_COUNT(kept); i++)
		if (kept[i].name == name)
			return kept[i].attribute;
	return HW_AT_IGNORED;
}

static void read_fields(struct hw_abbrevs *abbrevs, struct hw_cursor *c, struct hw_abbrev *abbrev)
{
	abbrev->first_field = abbrevs->fields.count;
	while (!c->overrun) {
		uint64_t name = hw_cursor_varint(c);
		struct hw_abbrev_field field = {(uint32_t)hw_cursor_varint(c), kept_as(name), 0};
		if (!name && !field.form)
			break;
		if (field.form == DW_FORM_implicit_const)
			field.implicit_value = hw_cursor_signed_varint(c);
		abbrev->present |= UINT64_C(1) << field.attribute;
		hw_vec_push(&abbrevs->fields, field);
	}
	abbrev->end_field = abbrevs->fields.count;
}

static bool read_table(struct hw_abbrevs *abbrevs, struct hw_cursor c)
{
	for (uint64_t code; !c.overrun && (code = hw_cursor_varint(&c));) {
		struct hw_abbrev abbrev = {.code = code, .tag = (uint32_t)hw_cursor_varint(&c)};
		abbrev.has_children = hw_cursor_u8(&c);
		read_fields(abbrevs, &c, &abbrev);
		hw_vec_push(&abbrevs->items, abbrev);
	}
	if (c.overrun)
		abbrevs->items.count = abbrevs->fields.count = 0;
	return !c.overrun;
}

static int compare_codes(const void *left, const void *right)
{
	const struct hw_abbrev *a = left, *b = right;
	return HW_COMPARE(a->code, b->code);
}

struct hw_abbrevs *hw_abbrevs_create(struct hw_section *section, uint64_t offset)
{
	struct hw_abbrevs *abbrevs = hw_new(struct hw_abbrevs);
	// A table does not state its size, and most are small.
	for (uint64_t size = 8 << 10; !read_table(abbrevs, hw_section_read(section, offset, size));
	     size *= 8)
		if (size >= section->size)
			break;
	hw_vec_sort(&abbrevs->items, compare_codes);
	return abbrevs;
}

void hw_abbrevs_destroy(struct hw_abbrevs *abbrevs)
{
	hw_vec_deinit(&abbrevs->items);
	hw_vec_deinit(&abbrevs->fields);
	free(abbrevs);
}
