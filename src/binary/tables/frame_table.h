/**
 * @file Reads the entries of `.eh_frame` and `.debug_frame`, and the index in `.eh_frame_hdr`.
 * The bytes are untrusted.
 */
#pragma once
#include "base/cursor.h"

/** One of those sections. Zeroed is empty. */
struct hw_frame_table {
	const uint8_t *bytes; ///< Borrowed.
	uint64_t size, elf_addr;
	bool is_32_bit, is_debug_frame;
};

/** A frame description entry (FDE). */
struct hw_frame_entry {
	uint64_t start, end; ///< The ELF addresses of its code.
	struct hw_cursor initial_instructions, instructions;
	uint8_t encoding; ///< Of the addresses in them.
};

enum hw_frame_found {
	HW_FRAME_END, ///< Or a length after which nothing can be read.
	HW_FRAME_ENTRY,
	HW_FRAME_COMMON, ///< What entries share (a CIE), which is read with each of them.
	HW_FRAME_DAMAGED,
};

/** Reads what is at `*offset`, which starts at 0 and is moved past it. */
enum hw_frame_found hw_frame_table_next(const struct hw_frame_table *table, uint64_t *offset,
					struct hw_frame_entry *ret);
/** Reads an address at a cursor within the table. An unknown encoding is an overrun. */
uint64_t hw_frame_table_address(const struct hw_frame_table *table, struct hw_cursor *c,
				uint8_t encoding);

struct hw_frame_index {
	uint64_t table_addr; ///< Of `.eh_frame`, or 0.
	uint64_t count;
	/** For each entry two addresses: that of its code, and its own. */
	struct hw_cursor pairs;
	uint8_t encoding;
};

/** `header` is `.eh_frame_hdr`, or its first bytes. */
struct hw_frame_index hw_frame_index_read(const struct hw_frame_table *header);
