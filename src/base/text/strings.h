/** @file Small helpers for strings. */
#pragma once
#include <stdbool.h>
#include <string.h>

static inline bool hw_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool hw_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool hw_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);
	return length >= suffix_length && hw_equal(text + length - suffix_length, suffix);
}

/** `prefixes` ends with NULL. */
static inline bool hw_starts_with_any(const char *text, const char *const *prefixes)
{
	while (*prefixes && !hw_starts_with(text, *prefixes))
		prefixes++;
	return *prefixes;
}

static inline const char *hw_base_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

static inline const char *hw_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

/** Writes two lowercase digits for each byte, and a NUL. */
static inline void hw_put_hex(char *to, const unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		*to++ = "0123456789abcdef"[bytes[i] >> 4];
		*to++ = "0123456789abcdef"[bytes[i] & 0xf];
	}
	*to = 0;
}
