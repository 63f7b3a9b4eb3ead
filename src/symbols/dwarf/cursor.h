/** @file The encoding that DWARF adds to those of base/cursor.h. */
#pragma once
#include "base/cursor.h"

/** A signed LEB128 number, in two's complement so that adding it wraps. */
static inline uint64_t hw_cursor_signed_varint(struct hw_cursor *c)
{
	const uint8_t *start = c->pos;
	uint64_t value = hw_cursor_varint(c);
	size_t bits = 7 * (size_t)(c->pos - start);
	return bits && bits < 64 && c->pos[-1] & 0x40 ? value | UINT64_MAX << bits : value;
}
