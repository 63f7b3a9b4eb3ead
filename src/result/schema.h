/** @file The layout of the file, which the reader and the writer share (docs/format.md). */
#pragma once
#include "result/result.h"

#define HW_MAGIC "HOTWAIT\n"
enum { HW_MAGIC_SIZE = 8, HW_FORMAT_VERSION = 1, HW_MAX_CHUNK_SIZE = 1 << 30 };

enum hw_chunk_kind { HW_CHUNK_ROWS = 1, HW_CHUNK_END = 2 };

struct hw_chunk_header {
	uint32_t checksum; ///< CRC-32 of the rest of the header and the packed bytes.
	uint32_t kind, packed_size, size;
};
_Static_assert(sizeof(struct hw_chunk_header) == 16, "part of the format");

/** A table refers only to itself and to tables before it. New ones go at the end. */
enum hw_table_id {
	HW_TABLE_STRINGS,
	HW_TABLE_FACTS,
	HW_TABLE_MODULES,
	HW_TABLE_LOCATIONS,
	HW_TABLE_STACKS,
	HW_TABLE_PROCESSES,
	HW_TABLE_THREADS,
	HW_TABLE_EVENTS,
	HW_TABLE_SWITCHES,
	HW_TABLE_READINGS,
	HW_TABLE_LOSSES,
	HW_TABLE_SAMPLES,
	HW_TABLE_OBJECTS,
	HW_TABLE_CATCHES,
	HW_TABLE_FUNCTIONS,
	HW_TABLE_FRAMES,
	HW_TABLE_INSTRUCTIONS,
	HW_TABLE_BODIES,
	HW_TABLE_RANGES,
	HW_TABLE_PLACES,
	HW_TABLE_STRETCHES,
	HW_TABLE_SOURCES,
	HW_TABLE_LINE_FACTS,
	HW_TABLE_LABELS,
	HW_TABLE_STEPS,
	HW_TABLE_NOTES,
	HW_TABLE_SYNCS,
	HW_TABLE_VARIABLES,
	HW_TABLE_PATTERNS,
	HW_TABLE_REPEATS,
	HW_TABLE_EXCERPTS,
	HW_TABLE_TRANSFERS,
	HW_TABLE_USES,
	HW_TABLE_HOPS,
	HW_TABLE_CALLEES,
	HW_TABLE_COUNT
};

struct hw_column_schema {
	size_t offset, size;
	bool delta; ///< Stored as the difference from the row before.
	enum { HW_PLAIN, HW_REFERENCE, HW_OPTIONAL_REFERENCE } role;
	enum hw_table_id target;
};

enum { HW_MAX_COLUMNS = 16 };

struct hw_table_schema {
	size_t offset, row_size;
	bool streamed; ///< Nothing needs its rows again, so a writer need not keep them.
	/** In stored order, until one of size 0. New ones go at the end. */
	struct hw_column_schema columns[HW_MAX_COLUMNS];
};

/** By table id. Strings have a layout of their own. */
extern const struct hw_table_schema hw_schema[HW_TABLE_COUNT];

/** Any table's vector, without its type. */
struct hw_rows {
	char *at;
	size_t count, capacity;
};

struct hw_rows hw_rows_of(const struct hw_result *result, enum hw_table_id table);
/** It frees nothing. */
void hw_rows_set(struct hw_result *result, enum hw_table_id table, struct hw_rows rows);
/** New rows are zeroed, but their references are HW_NONE. */
void hw_rows_resize(struct hw_result *result, enum hw_table_id table, size_t count);
void hw_rows_append(struct hw_result *result, enum hw_table_id table, struct hw_rows more);

uint32_t hw_chunk_checksum(const struct hw_chunk_header *header, const void *packed);
