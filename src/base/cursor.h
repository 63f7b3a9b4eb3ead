/** @file Reads untrusted bytes. An overrun is sticky, so a parser checks once for each record. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct hw_cursor {
	const uint8_t *pos, *end; ///< Borrowed; pos never passes end.
	bool overrun;
};

static inline struct hw_cursor hw_cursor_over(const void *bytes, size_t size)
{
	return (struct hw_cursor){.pos = bytes, .end = (const uint8_t *)bytes + size};
}

static inline size_t hw_cursor_left(const struct hw_cursor *c)
{
	return (size_t)(c->end - c->pos);
}

/** Consumes `size` bytes. Returns them, perhaps unaligned, or NULL on overrun. */
static inline const void *hw_cursor_take(struct hw_cursor *c, size_t size)
{
	c->overrun |= size > hw_cursor_left(c);
	if (c->overrun)
		return NULL;
	c->pos += size;
	return c->pos - size;
}

/** A little-endian integer of up to 8 bytes; 0 on overrun. */
static inline uint64_t hw_cursor_uint(struct hw_cursor *c, size_t size)
{
	uint64_t value = 0;
	const void *bytes = hw_cursor_take(c, size);
	if (bytes)
		memcpy(&value, bytes, size);
	return value;
}

static inline uint8_t hw_cursor_u8(struct hw_cursor *c)
{
	return (uint8_t)hw_cursor_uint(c, 1);
}

static inline uint32_t hw_cursor_u32(struct hw_cursor *c)
{
	return (uint32_t)hw_cursor_uint(c, sizeof(uint32_t));
}

static inline uint64_t hw_cursor_u64(struct hw_cursor *c)
{
	return hw_cursor_uint(c, sizeof(uint64_t));
}

/** An unsigned LEB128 number; 0 on overrun. */
static inline uint64_t hw_cursor_varint(struct hw_cursor *c)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64 && c->pos < c->end; shift += 7) {
		uint8_t byte = *c->pos++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	c->overrun = true;
	return 0;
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
