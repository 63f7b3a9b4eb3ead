/**
 * @file A PE file's table of functions (`.pdata`), and the unwind information that it points to.
 * See learn.microsoft.com/cpp/build/exception-handling-x64. Addresses here are relative.
 */
#pragma once
#include "base/cursor.h"
#include "binary/binary.h"

/** A RUNTIME_FUNCTION: a function, or one part of it. */
struct hw_pe_function {
	uint32_t start, end, info;
};

/** An UNWIND_INFO. */
struct hw_pe_unwind_info {
	uint8_t version, prologue_size;
	uint8_t frame_reg; ///< Its hardware number; 0 if there is no frame pointer.
	uint8_t frame_offset;
	bool has_handler;
	bool is_chained; ///< The frame is that of `parent`, and what `codes` add to it.
	struct hw_pe_function parent;
	struct hw_cursor codes;
};

enum { HW_PE_LONGEST_CHAIN = 32 };

/** False if no entry holds the address, as for a leaf. `ret` is then the gap between two. */
bool hw_pe_find_function(const struct hw_binary *binary, uint64_t rva, struct hw_pe_function *ret);
/** False if it is damaged, or of an unknown version. */
bool hw_pe_read_unwind_info(const struct hw_binary *binary, const struct hw_pe_function *function,
			    struct hw_pe_unwind_info *ret);
/** Where the function that this is a part of starts; 0 if its chain is damaged. */
uint32_t hw_pe_function_entry(const struct hw_binary *binary, struct hw_pe_function part);

/** PE's hw_binary_read_extents. */
bool hw_pe_read_extents(const struct hw_binary *binary, bool with_debug_data,
			hw_address_ranges *ret);
