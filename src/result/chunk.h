/** @file Decodes one chunk by itself, so that several can be decoded at once. */
#pragma once
#include "base/cursor.h"
#include "result/schema.h"

#include <stdatomic.h>

/** What all of a file's chunks may unpack to, and what they have. */
struct hw_read_budget {
	_Atomic uint64_t unpacked; ///< Bytes of chunks and of the rows made from them.
	_Atomic uint64_t held;	   ///< Bytes of rows.
	uint64_t most_unpacked, most_held;
	uint64_t passing; ///< A bit for each table whose rows are not kept, and so not held.
};

struct hw_chunk {
	char *bytes; ///< Unpacked. The strings point into it.
	HW_VEC(struct hw_bytes) strings;
	struct hw_result rows;
	/** The rows that each table needs, with this chunk and before it, if all ids are valid. */
	uint64_t needed[HW_TABLE_COUNT], needed_before[HW_TABLE_COUNT];
};

/** Fills a zeroed chunk with the tables whose bits are set in `wanted`. False if it is damaged. */
bool hw_chunk_decode(struct hw_chunk *chunk, const struct hw_chunk_header *header,
		     const void *packed, uint64_t wanted, struct hw_read_budget *budget);
/**
 * Adds all its rows or none, so that the tables always end at the same moment. Those of the tables
 * whose bits are set in `passing` are only checked.
 */
bool hw_chunk_append(const struct hw_chunk *chunk, uint64_t passing, struct hw_result *result);
void hw_chunk_deinit(struct hw_chunk *chunk);
