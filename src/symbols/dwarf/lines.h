/** @file A unit's line table: its source files, and the line of each address. */
#pragma once
#include "base/interner.h"
#include "symbols/dwarf/unit.h"

/** The source files of all units, so that equal paths are equal pointers. Zeroed is empty. */
struct hw_source_files {
	struct hw_interner paths;
	HW_VEC(const uint8_t *) md5s; ///< By path id, as far as known; else NULL.
};

void hw_source_files_deinit(struct hw_source_files *files);
const uint8_t *hw_source_files_md5(struct hw_source_files *files, const char *path);

struct hw_line_row {
	uint64_t addr;
	uint32_t file, line;
};

/** Consecutive rows of one sequence. */
struct hw_line_rows {
	const struct hw_line_row *at;
	size_t count;
};

/** The path of a file that the unit's entries or rows name by number, or "". */
const char *hw_unit_file(struct hw_unit *unit, struct hw_source_files *files, uint64_t number);
/** Reads all rows, unless that is done. */
void hw_unit_read_rows(struct hw_unit *unit, const hw_address_ranges *code);
/** The rows of the sequence that holds the address, by address. Of equal ones, the last counts. */
struct hw_line_rows hw_unit_sequence(struct hw_unit *unit, const hw_address_ranges *code,
				     uint64_t elf_addr);
/** Folded functions each keep a sequence. This gives one of them, from 0, or no rows. */
struct hw_line_rows hw_unit_nth_sequence(struct hw_unit *unit, const hw_address_ranges *code,
					 uint64_t elf_addr, size_t index);
/** The rows of all sequences that have been read, one sequence after another. */
struct hw_line_rows hw_unit_rows(struct hw_unit *unit);
void hw_line_table_destroy(struct hw_line_table *table);
