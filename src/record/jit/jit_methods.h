/**
 * @file The methods that runtimes announce. Only one that a stack is seen in reaches the result.
 */
#pragma once
#include "record/jit/jit_formats.h"
#include "result/result.h"
#include "unwind/space.h"

struct hw_jit_method {
	uint64_t runtime_addr;
	uint32_t size;
	uint32_t function; ///< The result's; HW_NONE until it is stored.
	const char *name, *file;
	hw_jit_lines lines;
	hw_buffer code; ///< Of use only if it is whole.
};

/** Starts zeroed but for `result`. */
struct hw_jit_methods {
	struct hw_result *result; ///< Borrowed.
	HW_VEC(struct hw_jit_method) all;
	struct hw_interner texts;
	size_t bytes_held, code_bytes_held;
	struct hw_map functions; ///< The result's, by name and file.
	struct hw_space bodies;	 ///< The addresses whose code the result has.
};

/** Copies a load that is not a move. Returns HW_NONE, and warns, if there are too many. */
uint32_t hw_jit_methods_add(struct hw_jit_methods *methods, const struct hw_jit_load *load);
/** A copy of a method, at another address; or HW_NONE if there are too many. */
uint32_t hw_jit_methods_move(struct hw_jit_methods *methods, uint32_t id, uint64_t runtime_addr,
			     uint32_t size);
/** Appends a line, unless it is out of order. */
void hw_jit_methods_add_line(struct hw_jit_methods *methods, uint32_t id, struct hw_jit_line line);
void hw_jit_methods_add_code(struct hw_jit_methods *methods, uint32_t id, const void *code,
			     size_t size);

/** Gives its frame to a location in the method, and stores the method if it is the first. */
void hw_jit_methods_name(struct hw_jit_methods *methods, uint32_t id, uint32_t location);
void hw_jit_methods_deinit(struct hw_jit_methods *methods);
