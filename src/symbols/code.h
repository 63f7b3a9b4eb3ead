/**
 * @file What the `lines` and `asm` views store about a function while its binary is at hand.
 * Strings and bytes live as long as the hw_symbols. instructions.h reads the bytes later.
 */
#pragma once
#include "symbols/instructions.h"
#include "symbols/symbols.h"

/** A line that the line table lists but gives no instruction of its own in this function. */
struct hw_folded_line {
	const char *file, *into_file;
	uint32_t line, into_line; ///< `into` owns the instruction at which the line was listed.
	uint64_t elf_addr;
};

/** A local variable of the function, or of one inlined into it. Parameters are left out. */
struct hw_local_variable {
	const char *name, *file;
	uint32_t line;	     ///< Of its declaration.
	bool optimized_away; ///< No copy of it has a location or a constant value.
};

/** One compiled copy of a function: a clone is another copy, a cold part is another range. */
struct hw_function_code {
	uint64_t entry_addr;   ///< The same for every address of this copy, so it serves as a key.
	hw_code_ranges ranges; ///< Ascending. hw_decoder_decode finds the instructions in them.
	bool has_lines;

	// hw_symbols_explain adds these.
	/** Ascending: where hw_symbols_resolve may change its answer. Empty without DWARF. */
	HW_VEC(uint64_t) boundaries;
	HW_VEC(struct hw_folded_line) folded;	    ///< Each line once.
	HW_VEC(struct hw_local_variable) variables; ///< Each declaration once.
};

/** The `entry_addr` that hw_symbols_code would give, at less cost; 0 if it knows no function. */
uint64_t hw_symbols_entry(struct hw_symbols *symbols, uint64_t elf_addr);

/**
 * Describes the outermost function at an address, replacing the contents of `ret`, which starts
 * zeroed. False if nothing tells the function's bounds, or its bytes can no longer be read.
 */
bool hw_symbols_code(struct hw_symbols *symbols, uint64_t elf_addr, struct hw_function_code *ret);
/** Completes what hw_symbols_code gave. It only reads the ranges, so others may meanwhile. */
void hw_symbols_explain(struct hw_symbols *symbols, struct hw_function_code *code);
void hw_function_code_deinit(struct hw_function_code *code);

struct hw_source_line {
	const char *file;
	uint32_t line;
};

typedef HW_VEC(struct hw_source_line) hw_source_lines;

/** Appends, with repeats, each line that has code in a compile unit asked about so far. */
void hw_symbols_lines_with_code(struct hw_symbols *symbols, hw_source_lines *ret);

/** The other library's function that the call before `return_addr` names, or NULL. */
const char *hw_symbols_imported_callee(struct hw_symbols *symbols, uint64_t return_addr);

enum { HW_MD5_SIZE = 16 };

void hw_md5(const char *bytes, size_t size, uint8_t ret[HW_MD5_SIZE]);

/** The MD5 that the compiler recorded for a `file` returned earlier, or NULL. Clang records it. */
const uint8_t *hw_symbols_source_md5(struct hw_symbols *symbols, const char *file);
