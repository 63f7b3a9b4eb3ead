/**
 * @file CodeView's records, of symbols and of types, and the fields that they share.
 * The numbers are those of Microsoft's cvinfo.h.
 */
#pragma once
#include "symbols/pdb/msf.h"

enum hw_symbol_record {
	HW_S_LDATA32 = 0x110c,
	HW_S_GDATA32 = 0x110d,
	HW_S_PUB32 = 0x110e,
	HW_S_LPROC32 = 0x110f,
	HW_S_GPROC32 = 0x1110,
	HW_S_SEPCODE = 0x1132,
	HW_S_COMPILE3 = 0x113c,
	HW_S_LPROC32_ID = 0x1146,
	HW_S_GPROC32_ID = 0x1147,
	HW_S_INLINESITE = 0x114d,
	HW_S_INLINESITE_END = 0x114e,
	HW_S_INLINESITE2 = 0x115d,
};

enum hw_type_record {
	HW_LF_MODIFIER = 0x1001,
	HW_LF_POINTER = 0x1002,
	HW_LF_PROCEDURE = 0x1008,
	HW_LF_MFUNCTION = 0x1009,
	HW_LF_ARGLIST = 0x1201,
	HW_LF_FIELDLIST = 0x1203,
	HW_LF_BITFIELD = 0x1205,
	HW_LF_BCLASS = 0x1400,
	HW_LF_VBCLASS = 0x1401,
	HW_LF_IVBCLASS = 0x1402,
	HW_LF_INDEX = 0x1404,
	HW_LF_VFUNCTAB = 0x1409,
	HW_LF_ARRAY = 0x1503,
	HW_LF_CLASS = 0x1504,
	HW_LF_STRUCTURE = 0x1505,
	HW_LF_UNION = 0x1506,
	HW_LF_ENUM = 0x1507,
	HW_LF_MEMBER = 0x150d,
	HW_LF_STMEMBER = 0x150e,
	HW_LF_METHOD = 0x150f,
	HW_LF_NESTTYPE = 0x1510,
	HW_LF_ONEMETHOD = 0x1511,
	HW_LF_INTERFACE = 0x1519,
	HW_LF_FUNC_ID = 0x1601,
	HW_LF_MFUNC_ID = 0x1602,
	HW_LF_SUBSTR_LIST = 0x1604,
	HW_LF_STRING_ID = 0x1605,
};

struct hw_pdb_record {
	uint16_t kind; ///< 0 if there is no record.
	struct hw_cursor fields;
};

static inline uint16_t hw_pdb_u16(struct hw_cursor *c)
{
	return (uint16_t)hw_cursor_uint(c, sizeof(uint16_t));
}

/** What lies from `offset` on. */
static inline struct hw_cursor hw_pdb_from(struct hw_cursor c, size_t offset)
{
	hw_cursor_take(&c, offset);
	return c;
}

/** False at the end, or on overrun. */
static inline bool hw_pdb_next_record(struct hw_cursor *c, struct hw_pdb_record *ret)
{
	*ret = (struct hw_pdb_record){.fields = hw_msf_nothing()};
	if (c->overrun || !hw_cursor_left(c))
		return false;
	ret->fields = hw_cursor_split(c, hw_pdb_u16(c));
	ret->kind = hw_pdb_u16(&ret->fields);
	c->overrun |= ret->fields.overrun;
	return !c->overrun;
}

/** Skips the padding after something of that size. The last of a list may have none. */
static inline void hw_pdb_align(struct hw_cursor *c, size_t size)
{
	hw_cursor_take(c, HW_MIN(-size % 4, hw_cursor_left(c)));
}

/** A size or an offset. A small one stands for itself; a larger one follows its kind. */
static inline uint64_t hw_pdb_number(struct hw_cursor *c)
{
	enum { FIRST_KIND = 0x8000 };
	static const uint8_t sizes[] = {1, 2, 2, 4, 4, [9] = 8, 8};
	size_t kind = hw_pdb_u16(c);
	if (kind < FIRST_KIND)
		return kind;
	size_t size = kind - FIRST_KIND < sizeof(sizes) ? sizes[kind - FIRST_KIND] : 0;
	c->overrun |= !size;
	return hw_cursor_uint(c, size);
}

/** Never NULL. Control characters, which only damage puts in a name, count as an overrun. */
static inline const char *hw_pdb_name(struct hw_cursor *c)
{
	const char *name = hw_cursor_text(c);
	for (const char *at = name; at && *at; at++)
		c->overrun |= (uint8_t)*at < ' ';
	return name && !c->overrun ? name : "";
}

static inline bool hw_pdb_is_site(struct hw_pdb_record record)
{
	return record.kind == HW_S_INLINESITE || record.kind == HW_S_INLINESITE2;
}

/** The id of the function that is inlined at a site. Its annotations are left. */
static inline uint32_t hw_pdb_read_inlinee(struct hw_pdb_record *site)
{
	hw_cursor_take(&site->fields, 8); // Its parent, and its end.
	uint32_t id = hw_cursor_u32(&site->fields);
	if (site->kind == HW_S_INLINESITE2)
		hw_cursor_u32(&site->fields); // How often it ran in training.
	return id;
}
