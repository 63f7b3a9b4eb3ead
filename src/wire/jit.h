/**
 * @file An HW_WIRE_JIT note. A method may be larger than a block, so it is sent in parts, by one
 * thread: its load, then its lines, then its code. In each, `a` is the method's address, and
 * `bytes` starts with a uint64_t that says which part it is.
 */
#pragma once
#include <stdint.h>

enum hw_wire_jit_part {
	HW_WIRE_JIT_LOAD = 1, ///< `b` is the code's size. Then "name\0source file\0".
	HW_WIRE_JIT_LINES,    ///< Then some hw_wire_jit_line.
	HW_WIRE_JIT_CODE,     ///< `b` bytes came before these. Then some more.
};

/** As ITT has it: the line's code runs from the previous entry's end, or 0, to its own. */
struct hw_wire_jit_line {
	uint32_t end_offset, line;
};
_Static_assert(sizeof(struct hw_wire_jit_line) == 8, "shared between builds");
