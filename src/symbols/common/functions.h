/** @file Gives all copies of one source function one record. A zeroed table is empty. */
#pragma once
#include "base/interner.h"
#include "symbols/common/frames.h"

struct hw_functions {
	HW_VEC(struct hw_symbol_function *) items; ///< By id.
	struct hw_interner keys;
	struct hw_arena arena;
};

/**
 * The function that the formatted key identifies. If the key is new, it is made from `draft`,
 * whose strings are copied.
 */
const struct hw_symbol_function *hw_functions_add(struct hw_functions *functions,
						  const struct hw_symbol_function *draft,
						  const char *key_format, ...) HW_PRINTF(3, 4);
void hw_functions_deinit(struct hw_functions *functions);
