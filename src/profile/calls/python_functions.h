/** @file Tells Python's functions, and the interpreter's own, from the rest. */
#pragma once
#include "profile/calls/call_tree.h"

enum hw_python_role {
	HW_NOT_PYTHON,
	HW_PYTHON_CODE,
	HW_INTERPRETER, ///< Its time belongs to the function that it works for.
	HW_EVALUATOR,	///< A function of the interpreter that runs Python's frames.
};

/** An hw_python_role for each of the result's functions; NULL if none is Python's. */
uint8_t *hw_find_python_roles(const struct hw_result *result);

/** Sets `calls_back` in the functions. It needs only those, and `function_of_location`. */
void hw_find_python_frameworks(struct hw_calls *calls, const struct hw_result *result);

/** Whether a module, of source or compiled, is part of Python's standard library. */
bool hw_is_pythons_library(const char *path);
/** Of those: whether it is one of the files that make locks, queues and futures. */
bool hw_is_pythons_lock_module(const char *path);
