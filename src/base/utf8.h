/** @file Reads UTF-8 that may not be valid. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/** The length of the character at `text`, whose code it gives; or 0, and then its first byte. */
size_t hw_utf8_decode(const char *text, uint32_t *ret);
