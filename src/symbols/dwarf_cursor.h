/** @file The encodings that DWARF adds to those of base/cursor.h. */
#pragma once
#include "base/cursor.h"

static inline uint8_t hw_cursor_u8(struct hw_cursor *c)
{
	return (uint8_t)hw_cursor_uint(c, 1);
}

/** A signed LEB128 number, in two's complement so that adding it wraps. */
static inline uint64_t hw_cursor_signed_varint(struct hw_cursor *c)
{
	const uint8_t *start = c->pos;
	uint64_t value = hw_cursor_varint(c);
	size_t bits = 7 * (size_t)(c->pos - start);
	return bits && bits < 64 && c->pos[-1] & 0x40 ? value | UINT64_MAX << bits : value;
}

/** A string that ends with a NUL; NULL on overrun. */
static inline const char *hw_cursor_text(struct hw_cursor *c)
{
	return hw_cursor_take(c, strnlen((const char *)c->pos, hw_cursor_left(c)) + 1);
}

/** Consumes `size` bytes and returns a cursor over them, which inherits an overrun. */
static inline struct hw_cursor hw_cursor_split(struct hw_cursor *c, size_t size)
{
	const uint8_t *start = c->pos;
	hw_cursor_take(c, size);
	return (struct hw_cursor){.pos = start, .end = c->pos, .overrun = c->overrun};
}
