/**
 * @file Walks one thread's Python frames. One call of the interpreter's C function, an *evaluator*,
 * runs one or more frames, and keeps a *marker* on the C stack. The marker's address says where
 * among the native frames they belong, with no need for a symbol.
 */
#pragma once
#include "cpython/reader.h"
#include "wire/python.h"

struct hw_python_frame {
	uint64_t code; ///< 0 for a marker, which follows the frames that its evaluator runs.
	uint64_t at;   ///< The instruction, as the version has it; or the marker's address.
	uint32_t copy; ///< Of the bytecode.
};

struct hw_python_stack {
	uint32_t count;
	bool is_cut;						 ///< Outer frames had no room.
	uint64_t outermost;					 ///< The address of that frame.
	struct hw_python_frame frames[HW_MOST_PYTHON_WORDS - 1]; ///< Innermost first.
};

/**
 * `sp` is the thread's stack pointer. False if the frames do not hang together, as when a signal
 * finds one half linked. A thread that runs no Python code just now has none.
 */
bool hw_python_walk(struct hw_python_reader *reader, uint64_t state, uint64_t sp,
		    struct hw_python_stack *ret);
