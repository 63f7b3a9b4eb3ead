/**
 * @file A PDB's numbered records: its types (TPI), or the names of its functions (IPI). They are
 * read a few kilobytes at a time. https://llvm.org/docs/PDB/TpiStream.html
 */
#pragma once
#include "symbols/pdb/pdb_file.h"

/** Lower numbers are the built-in types, which have no records. */
enum { HW_PDB_FIRST_TYPE = 0x1000 };

struct hw_type_chunk {
	uint32_t first, offset, size;
	bool is_read;
	HW_VEC(struct hw_pdb_record) records;
};

/** Set `file` and `stream`, and zero the rest. */
struct hw_type_stream {
	struct hw_pdb_file *file;
	uint32_t stream;
	bool is_open;
	HW_VEC(struct hw_type_chunk) chunks;
};

void hw_type_stream_deinit(struct hw_type_stream *types);
/** Of kind 0 if there is none. */
struct hw_pdb_record hw_type_record(struct hw_type_stream *types, uint32_t index);

/** A class, struct, union or enum. */
struct hw_pdb_class {
	const char *name;	 ///< Qualified.
	const char *unique_name; ///< The mangled name if it is recorded, else `name`.
	uint64_t size;		 ///< 0 for an enum.
	uint32_t fields;	 ///< Its list of members; for an enum, the type of its values.
	bool is_declaration;
};

/** False for another kind of record, or a damaged one. */
bool hw_pdb_read_class(struct hw_pdb_record record, struct hw_pdb_class *ret);

struct hw_builtin_type {
	const char *name; ///< NULL if it is not known.
	uint8_t size;
	bool is_pointer; ///< To the type that is named.
};

struct hw_builtin_type hw_builtin_type(uint32_t index);
