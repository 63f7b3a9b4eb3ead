/**
 * @file Python's code, as rows. Each source file is a module, and each line of a function is a
 * location, which is named as soon as a stack has it.
 */
#pragma once
#include "naming/python_source.h"
#include "record/rows/modules.h"

/** Starts zeroed but for `modules`. */
struct hw_python_rows {
	struct hw_modules *modules; ///< Borrowed.
	struct hw_interner
		descriptions;  ///< Each an hw_wire_code with no key, so equal ones are one.
	hw_ids functions;      ///< The result's, by description.
	struct hw_map by_key;  ///< Descriptions.
	struct hw_map by_word; ///< Locations, by description and instruction.
	struct hw_interner function_keys;
	hw_ids functions_by_key;
	struct hw_map outline_ids; ///< By module.
	HW_VEC(struct hw_python_scopes) outlines;
};

/** `bytes` holds some hw_wire_codes, and is not trusted. */
void hw_python_rows_learn(struct hw_python_rows *rows, const void *bytes, size_t size);
bool hw_python_rows_know(const struct hw_python_rows *rows, uint64_t key);
/** For a frame's word (wire/python.h). HW_NONE if its code was never described. */
uint32_t hw_python_location(struct hw_python_rows *rows, uint64_t word);
void hw_python_rows_deinit(struct hw_python_rows *rows);
