/** @file The layout of a type, as far as the search for a lock needs it, from any debug format. */
#pragma once
#include "base/vector.h"
#include "symbols/variables/lock_types.h"

enum hw_type_kind {
	HW_TYPE_UNKNOWN, ///< Missing or damaged.
	HW_TYPE_SCALAR,
	HW_TYPE_ARRAY,
	HW_TYPE_CLASS,
	HW_TYPE_DECLARED, ///< A class that its unit does not describe.
};

struct hw_member {
	const char *name; ///< NULL for a base class or an anonymous member.
	uint64_t offset;
	struct hw_type *type;
};

struct hw_dimension {
	uint64_t count; ///< 0 if unknown.
	int64_t first_index;
};

/** Without its typedefs and qualifiers. */
struct hw_type {
	enum hw_type_kind kind;
	struct hw_known_type known;
	uint64_t size; ///< If `has_size`.
	bool has_size, is_fortran;
	struct hw_type *element;
	HW_VEC(struct hw_dimension) dimensions; ///< In the source's order.
	HW_VEC(struct hw_member) members;	///< Once opened. They may overlap.

	// The reader's own.
	struct hw_unit *unit;
	uint64_t offset;
	bool is_open, was_searched;
};

/** Members are read only when a path goes through them. */
struct hw_type_opener {
	void (*open)(void *reader, struct hw_type *type);
	void *reader;
};

static inline void hw_type_destroy(struct hw_type *type)
{
	hw_vec_deinit(&type->dimensions);
	hw_vec_deinit(&type->members);
	free(type);
}
