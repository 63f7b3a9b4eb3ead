/** @file The names of a PDB's functions, put together from their scopes and their types. */
#pragma once
#include "base/buffer.h"
#include "symbols/pdb/type_stream.h"

struct hw_pdb_types {
	struct hw_type_stream types, ids;
};

/** Appends the qualified name of the function with that id. Returns its type, or 0. */
uint32_t hw_pdb_add_function_name(hw_buffer *out, struct hw_pdb_types *streams, uint32_t id);
/** Appends the `(int, char const*) const` of a function's type, or nothing if it has none. */
void hw_pdb_add_parameters(hw_buffer *out, struct hw_type_stream *types, uint32_t type);
