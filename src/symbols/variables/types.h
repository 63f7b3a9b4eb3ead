/** @file The layouts of types, each read once, as far as the search for a lock needs them. */
#pragma once
#include "symbols/variables/catalog.h"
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

	struct hw_unit *unit;
	uint64_t offset;
	bool is_open, was_searched;
};

/** Set `catalog`, and zero the rest. */
struct hw_types {
	struct hw_catalog *catalog;
	HW_VEC(struct hw_type *) items;
	struct hw_map by_entry;
	struct hw_type unknown;
};

void hw_types_deinit(struct hw_types *types);

/** The type of a variable, which may be stated by the entry that it completes. Never NULL. */
struct hw_type *hw_types_of_variable(struct hw_types *types, const struct hw_die *variable);
/** Reads a class's members. It looks through all units for one only declared. */
void hw_types_open(struct hw_types *types, struct hw_type *type);
