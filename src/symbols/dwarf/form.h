/** @file Reads one attribute value of DWARF 2 to 5, without looking up what it refers to. */
#pragma once
#include "base/cursor.h"
#include "binary/tables/dwarf_numbers.h"

struct hw_dwarf_format {
	uint16_t version;
	uint8_t offset_size, address_size;
};

struct hw_dwarf_value {
	uint32_t form;
	uint32_t block_size; ///< 0 unless it is a block or an expression.
	union {
		uint64_t number;
		const void *bytes; ///< For a block, DW_FORM_string and DW_FORM_data16.
	};
};

/** A signed LEB128 number, in two's complement so that adding it wraps. */
static inline uint64_t hw_cursor_signed_varint(struct hw_cursor *c)
{
	const uint8_t *start = c->pos;
	uint64_t value = hw_cursor_varint(c);
	size_t bits = 7 * (size_t)(c->pos - start);
	return bits && bits < 64 && c->pos[-1] & 0x40 ? value | UINT64_MAX << bits : value;
}

/** Reads the length that starts a unit or table, and the offset size that it implies. */
static inline uint64_t hw_dwarf_read_length(struct hw_cursor *c, struct hw_dwarf_format *format)
{
	uint32_t length = hw_cursor_u32(c);
	format->offset_size = length == UINT32_MAX ? 8 : 4;
	return length == UINT32_MAX ? hw_cursor_u64(c) : length;
}

static inline void hw_dwarf_read_block(struct hw_cursor *c, uint64_t size,
				       struct hw_dwarf_value *ret)
{
	ret->bytes = hw_cursor_take(c, size);
	ret->block_size = ret->bytes ? (uint32_t)size : 0;
}

/** Empty for a value that is no block. */
static inline struct hw_cursor hw_dwarf_block(const struct hw_dwarf_value *value)
{
	return hw_cursor_over(value->block_size && value->bytes ? value->bytes : "",
			      value->block_size);
}

/** An unknown form is an overrun, since nothing after it can be read. */
static inline struct hw_dwarf_value
hw_dwarf_read_value(struct hw_cursor *c, const struct hw_dwarf_format *format, uint32_t form)
{
	if (form == DW_FORM_indirect)
		form = (uint32_t)hw_cursor_varint(c);
	struct hw_dwarf_value value = {.form = form};
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		value.number = 1;
		break;
	case DW_FORM_data1:
	case DW_FORM_flag:
	case DW_FORM_ref1:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		value.number = hw_cursor_uint(c, 1);
		break;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		value.number = hw_cursor_uint(c, 2);
		break;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		value.number = hw_cursor_uint(c, 3);
		break;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		value.number = hw_cursor_u32(c);
		break;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		value.number = hw_cursor_u64(c);
		break;
	case DW_FORM_addr:
		value.number = hw_cursor_uint(c, format->address_size);
		break;
	case DW_FORM_ref_addr:
		value.number = hw_cursor_uint(c, format->version == 2 ? format->address_size
								      : format->offset_size);
		break;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		value.number = format->offset_size == 4 ? hw_cursor_u32(c) : hw_cursor_u64(c);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = hw_cursor_varint(c);
		break;
	case DW_FORM_sdata:
		value.number = hw_cursor_signed_varint(c);
		break;
	case DW_FORM_string:
		value.bytes = hw_cursor_text(c);
		break;
	case DW_FORM_data16:
		value.bytes = hw_cursor_take(c, 16);
		break;
	case DW_FORM_block1:
		hw_dwarf_read_block(c, hw_cursor_uint(c, 1), &value);
		break;
	case DW_FORM_block2:
		hw_dwarf_read_block(c, hw_cursor_uint(c, 2), &value);
		break;
	case DW_FORM_block4:
		hw_dwarf_read_block(c, hw_cursor_u32(c), &value);
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		hw_dwarf_read_block(c, hw_cursor_varint(c), &value);
		break;
	default:
		c->overrun = true;
	}
	return value;
}
