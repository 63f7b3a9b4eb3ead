/** @file Reads UTF-8 that may not be valid. */
#pragma once
#include "base/buffer.h"

/** The length of the character at `text`, whose code it gives; or 0, and then its first byte. */
size_t hw_utf8_decode(const char *text, uint32_t *ret);

/** Adds a Latin-1 character that is beyond ASCII, as UTF-8. */
void hw_utf8_add_latin1(hw_buffer *to, uint8_t byte);
/** Steps over one character, and returns the columns that it takes. */
size_t hw_step_character(const char **text);
/** The columns that printable text takes. */
size_t hw_text_width(const char *printable);
