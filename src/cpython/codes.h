/**
 * @file Says what code a stack's frames run. Code is often freed within milliseconds, as a module's
 * is after its import, and other code then takes its address. So each gets a key from what is in
 * it.
 */
#pragma once
#include "cpython/frames.h"

enum { HW_LARGEST_CODE_HEAD = 240, HW_NAME_PRINT_SIZE = 48 };

/** The different codes of one stack. */
struct hw_python_codes {
	uint32_t count;
	uint64_t addresses[HW_MOST_PYTHON_WORDS], keys[HW_MOST_PYTHON_WORDS];
	uint16_t of_frame[HW_MOST_PYTHON_WORDS];
	struct hw_remote_range ranges[HW_MOST_PYTHON_WORDS];
	uint8_t heads[HW_MOST_PYTHON_WORDS * HW_LARGEST_CODE_HEAD];
	uint8_t name_prints[HW_MOST_PYTHON_WORDS * HW_NAME_PRINT_SIZE];
};

/**
 * Fills `codes`, and puts the stack into `words` as wire/python.h has it. Returns how many, or 0 if
 * some frame runs no code. `salt` must differ between processes.
 */
uint32_t hw_python_name_frames(struct hw_python_reader *reader, const struct hw_python_stack *stack,
			       uint64_t salt, struct hw_python_codes *codes, uint64_t *words);

/** The room that hw_python_describe needs to leave nothing out. */
size_t hw_python_description_size(struct hw_python_reader *reader,
				  const struct hw_python_codes *codes, uint32_t index);
/** Returns its size. `room` is at least HW_LEAST_CODE_ROOM; a long line table is cut to fit. */
size_t hw_python_describe(struct hw_python_reader *reader, const struct hw_python_codes *codes,
			  uint32_t index, struct hw_wire_code *to, size_t room);

/** The name of the `threading.Thread` that the stack runs. Returns its size, or 0 if none. */
size_t hw_python_thread_name(struct hw_python_reader *reader, const struct hw_python_stack *stack,
			     char *to, size_t room);
