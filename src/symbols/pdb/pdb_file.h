/**
 * @file What a PDB says of itself and of the whole binary: its identity, its modules, and which
 * module each address comes from. A module is one object file. https://llvm.org/docs/PDB
 */
#pragma once
#include "binary/tables/address_ranges.h"
#include "symbols/pdb/records.h"

enum { HW_PDB_GUID_SIZE = 16 };
enum { HW_PDB_TYPES_STREAM = 2, HW_PDB_IDS_STREAM = 4 };

/** The binary that a PDB must belong to. */
struct hw_pdb_binary {
	const uint8_t *guid; ///< As it is stored.
	uint32_t age;
	uint64_t image_base;
	const char *path;
	const char *pdb_path; ///< As the linker recorded it.
};

struct hw_pdb_module_entry {
	uint16_t stream;
	uint32_t symbols_size, old_lines_size, lines_size; ///< Its parts, in that order.
};

struct hw_pdb_section {
	uint64_t elf_addr, size;
};

struct hw_pdb_file {
	char *path;
	struct hw_msf msf;
	HW_VEC(struct hw_pdb_section) sections;
	HW_VEC(struct hw_pdb_module_entry) modules;
	hw_address_ranges contributions; ///< Of code and data. An id is a module's.
	uint32_t strings_stream;
	uint16_t globals_stream, publics_stream, records_stream;
	bool is_damaged; ///< Set by whoever finds it so.
};

/**
 * Takes the descriptor, which stays open. An error says why the file is of no use for that binary,
 * as in "it is cut short".
 */
HW_MUST_CHECK struct hw_error *hw_pdb_file_create(int fd, const char *path,
						  const struct hw_pdb_binary *binary,
						  struct hw_pdb_file **ret);
void hw_pdb_file_destroy(struct hw_pdb_file *file);

/** 0 if it is in no section, as is what the linker has dropped. */
uint64_t hw_pdb_address(const struct hw_pdb_file *file, uint16_t section, uint32_t offset);
/** Reads an offset and then a section, and gives their hw_pdb_address. */
uint64_t hw_pdb_read_address(const struct hw_pdb_file *file, struct hw_cursor *c);
/** From the table that holds the paths of sources; "" if there is none at that offset. */
const char *hw_pdb_string(struct hw_pdb_file *file, uint32_t offset);

struct hw_pdb_symbol {
	const char *name; ///< Lives as long as the file.
	uint64_t elf_addr;
	uint32_t type; ///< Of a variable; 0 for a public.
	bool is_function;
};

typedef HW_VEC(struct hw_pdb_symbol) hw_pdb_symbols;

/** Appends what the linker saw, code and data, under the linker's names and with no sizes. */
void hw_pdb_read_publics(struct hw_pdb_file *file, hw_pdb_symbols *ret);
/** Appends the variables that are outside functions, and perhaps some others. */
void hw_pdb_read_globals(struct hw_pdb_file *file, hw_pdb_symbols *ret);
/** Appends the record's variable or public, if it is one and has an address. */
void hw_pdb_add_symbol(struct hw_pdb_file *file, struct hw_pdb_record record, hw_pdb_symbols *ret);
