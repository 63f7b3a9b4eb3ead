/** @file A reader of debug information, whatever its kind. A binary may have more than one. */
#pragma once
#include "binary/tables/address_ranges.h"
#include "symbols/common/checksum.h"
#include "symbols/common/frames.h"
#include "symbols/common/function_code.h"

/** Each function gets the reader first, and is asked only about addresses in the binary's code. */
struct hw_debug_reader {
	/** Whether it describes the code at the address. */
	bool (*covers)(void *reader, uint64_t elf_addr);
	/** Optional, as hw_symbols_expect and hw_symbols_read_expected. */
	void (*expect)(void *reader, uint64_t elf_addr);
	void (*read_expected)(void *reader);
	/**
	 * Appends at least one frame, even for an address that it does not cover. The function of
	 * the last is NULL where it has no name for it; those of the others never are.
	 */
	void (*resolve)(void *reader, uint64_t elf_addr, hw_symbol_frames *ret);
	/** Appends the ranges of the compiled function there, if any, the one with its entry first.
	 */
	void (*parts)(void *reader, uint64_t elf_addr, hw_address_ranges *ret);
	/** Fills in `boundaries`, `folded` and `variables`, given `entry_addr` and `ranges`. */
	void (*explain)(void *reader, struct hw_function_code *code);
	/** As hw_symbols_lines_with_code and hw_symbols_source_checksum. */
	void (*lines_with_code)(void *reader, hw_source_lines *ret);
	struct hw_bytes (*checksum)(void *reader, const char *file);
	void (*destroy)(void *reader);
};

struct hw_debug_source {
	const struct hw_debug_reader *does;
	void *reader;
};
