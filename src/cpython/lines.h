/** @file Decodes a code object's table of lines, which may be cut short or damaged. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hw_python_lines {
	const uint8_t *at, *end;
	unsigned minor;
	uint32_t last_line;
	/** The bytecode from the last step's `end_unit` up to this one's is of `line`, or with 0 of
	 * none. */
	uint32_t end_unit, line;
};

static inline struct hw_python_lines hw_python_lines_of(const void *table, size_t size,
							unsigned minor, uint32_t first_line)
{
	return (struct hw_python_lines){table, (const uint8_t *)table + size, minor, first_line, 0,
					0};
}

/** False at the end. */
bool hw_python_next_line(struct hw_python_lines *lines);
