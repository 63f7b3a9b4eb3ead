/**
 * @file Reads the table of functions that Go 1.18 and later keep in every program, stripped or not.
 * The bytes are untrusted.
 */
#pragma once
#include "base/cursor.h"

/** Zeroed is empty. */
struct hw_go_table {
	const uint8_t *bytes; ///< Borrowed.
	size_t size;
	uint64_t text_addr, names_at, values_at, functions_at;
	size_t count;
	bool has_start_lines;
};

struct hw_go_function {
	uint64_t start, end;
	const char *name;
	uint32_t frame_sizes_at;
	/** It starts a thread or a goroutine, or moves to another stack. */
	bool is_outermost;
};

/** Zeroed if the file has no such section. */
struct hw_go_section {
	const void *bytes;
	size_t size;
	uint64_t elf_addr;
};

typedef struct hw_go_section hw_go_section_finder(const void *file, const char *name);

/** False, leaving it empty, if the file has no table in a known format. */
bool hw_go_table_init(struct hw_go_table *table, hw_go_section_finder *find, const void *file);
bool hw_go_table_at(const struct hw_go_table *table, size_t index, struct hw_go_function *ret);
bool hw_go_table_find(const struct hw_go_table *table, uint64_t elf_addr,
		      struct hw_go_function *ret);
/** The bytes from the stack pointer up to the return address. */
bool hw_go_frame_size(const struct hw_go_table *table, const struct hw_go_function *function,
		      uint64_t elf_addr, int32_t *ret);
