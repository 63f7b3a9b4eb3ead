/** @file What is known of one compiled function: its bytes, its lines and its variables. */
#pragma once
#include "symbols/common/instruction.h"

struct hw_source_line {
	const char *file;
	uint32_t line;
};
typedef HW_VEC(struct hw_source_line) hw_source_lines;

/** A line that the line table lists but gives no instruction of its own in this function. */
struct hw_folded_line {
	const char *file, *into_file;
	uint32_t line, into_line; ///< `into` owns the instruction at which the line was listed.
};

/** One compiled copy of a function: a clone is another copy, a cold part is another range. */
struct hw_function_code {
	uint64_t entry_addr;   ///< The same for every address of this copy, so it serves as a key.
	hw_code_ranges ranges; ///< Ascending. hw_decoder_decode finds the instructions in them.
	bool has_lines;

	// hw_symbols_explain adds these.
	/** Ascending: where hw_symbols_resolve may change its answer. Empty without lines. */
	HW_VEC(uint64_t) boundaries;
	HW_VEC(struct hw_folded_line) folded; ///< Each line once.
	/** Where each local is declared, those of inlined functions too. Not parameters. */
	hw_source_lines variables;
};
