/** @file What the system's tables know of Unicode. Each returns UTF-8, to be freed. */
#pragma once
#include <stddef.h>

/** `bytes` start with a byte order mark. The text may end early at what is not valid. */
char *hw_text_from_utf16(const char *bytes, size_t size, size_t *ret_size);
char *hw_lower_case(const char *text);
