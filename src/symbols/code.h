/**
 * @file What the `lines` and `asm` views store about a function while its binary is at hand.
 * Strings and bytes live as long as the hw_symbols. instructions.h reads the bytes later.
 */
#pragma once
#include "base/map.h"
#include "symbols/common/checksum.h"
#include "symbols/common/function_code.h"
#include "symbols/instructions.h"
#include "symbols/symbols.h"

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

/** A call, or a jump out of a function, and the name of the function that it leads to. */
struct hw_named_call {
	uint64_t elf_addr;
	const char *name;
};
typedef HW_VEC(struct hw_named_call) hw_named_calls;

/**
 * Appends those that a symbol table or an import names. Debug information would know a few more,
 * but only by reading a unit for each. Code that several functions share is left out.
 */
void hw_symbols_name_calls(struct hw_symbols *symbols, const struct hw_function_code *code,
			   hw_named_calls *ret);

/** Makes a key of `ret` of each address to which one of the function's jump tables leads. */
void hw_symbols_find_cases(struct hw_symbols *symbols, const struct hw_function_code *code,
			   struct hw_map *ret);

/** Appends, with repeats, each line that has code in a compile unit asked about so far. */
void hw_symbols_lines_with_code(struct hw_symbols *symbols, hw_source_lines *ret);

/** The other library's function that the call or jump before `return_addr` names, or NULL. */
const char *hw_symbols_imported_callee(struct hw_symbols *symbols, uint64_t return_addr);

/** The checksum that the compiler recorded for a `file` returned earlier, or none. gcc has none. */
struct hw_bytes hw_symbols_source_checksum(struct hw_symbols *symbols, const char *file);
