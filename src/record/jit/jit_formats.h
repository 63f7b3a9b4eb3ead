/**
 * @file Parses perf maps and jitdump files, which are untrusted and may end anywhere. A parser
 * consumes only what is whole, so it can go on from the cursor when more has been written.
 */
#pragma once
#include "base/buffer.h"
#include "base/cursor.h"
#include "base/interner.h"

/** The code from `offset` up to the next entry's. */
struct hw_jit_line {
	uint32_t offset, line; ///< Line 0 is no line.
	const char *file;
};

typedef HW_VEC(struct hw_jit_line) hw_jit_lines;

/** A method at a sound range. It borrows from the input and the parser, until the next call. */
struct hw_jit_load {
	uint64_t time; ///< As the writer gave it, or 0.
	uint64_t runtime_addr;
	uint64_t moved_from; ///< If not 0, the rest is as for the method that was there.
	uint32_t size;
	struct hw_bytes name;
	const char *file;		 ///< If NULL, it is that of the first line.
	const char *code;		 ///< `size` bytes, or NULL.
	const struct hw_jit_line *lines; ///< Ascending.
	size_t line_count;
};

/** False once no whole line is left. Malformed lines are skipped. */
bool hw_perf_map_next(struct hw_cursor *input, struct hw_jit_load *ret);

/** Starts zeroed. */
struct hw_jitdump {
	bool has_header;
	bool is_damaged; ///< Nothing more can be read.
	bool counts_cycles, is_from_v8;
	uint32_t pid;
	uint64_t latest_time;  ///< Of any record.
	hw_buffer line_record; ///< It comes before the load that it describes.
	hw_buffer script;
	hw_jit_lines lines;
};

/** False once no whole record is left. Malformed and unknown records are skipped. */
bool hw_jitdump_next(struct hw_jitdump *dump, struct hw_cursor *input, struct hw_jit_load *ret);
void hw_jitdump_deinit(struct hw_jitdump *dump);
