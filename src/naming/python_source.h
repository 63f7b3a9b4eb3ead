/** @file What Python's indentation says: which definition a line is in, and where that ends. */
#pragma once
#include "naming/outline.h"

/** A `def` or a `class`. */
struct hw_python_scope {
	uint32_t first, header, last; ///< Lines. The first may be a decorator's.
	uint32_t parent;	      ///< An earlier scope, or HW_NONE.
	uint32_t indent;
	bool is_class;
	char *name;
};

struct hw_python_scopes {
	HW_VEC(struct hw_python_scope) all; ///< In the file's order.
};

void hw_python_scopes_of(const struct hw_outline *outline, struct hw_python_scopes *ret);
/** There are none if the file cannot be read. */
void hw_python_scopes_init(struct hw_python_scopes *scopes, const char *path);
void hw_python_scopes_deinit(struct hw_python_scopes *scopes);

/** The definition of that name that begins on the line, or NULL. The name may be qualified. */
const struct hw_python_scope *hw_python_scope_at(const struct hw_python_scopes *scopes,
						 uint32_t line, const char *name);
/** As `__qualname__` would be for the code of that name that begins there. The caller frees it. */
char *hw_python_qualified_name(const struct hw_python_scopes *scopes, uint32_t line,
			       const char *name);
