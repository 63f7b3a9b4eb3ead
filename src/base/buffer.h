/** @file Builds bytes or text. A zeroed buffer is empty. */
#pragma once
#include "base/vector.h"

typedef HW_VEC(char) hw_buffer;

enum { HW_LONGEST_VARINT = 10 };

/** Writes an unsigned LEB128 number, and returns its end. */
static inline char *hw_put_varint(char *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to = (char)value;
	return to + 1;
}

void hw_buffer_add(hw_buffer *buffer, const void *bytes, size_t size);
void hw_buffer_add_text(hw_buffer *buffer, const char *text);
void hw_buffer_add_varint(hw_buffer *buffer, uint64_t value);
void hw_buffer_printf(hw_buffer *buffer, const char *format, ...) HW_PRINTF(2, 3);
/** The contents with a NUL after them, valid until the buffer changes. */
const char *hw_buffer_text(hw_buffer *buffer);
