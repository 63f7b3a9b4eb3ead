/**
 * @file Reads Windows programs and DLLs, and gives what only that format has. An `elf_addr` is the
 * file's own ImageBase plus a relative address (RVA), as in DWARF.
 */
#pragma once
#include "base/cursor.h"
#include "binary/binary.h"

/** learn.microsoft.com/en-us/windows/win32/api/winnt/ns-winnt-image_data_directory */
enum hw_pe_directory {
	HW_PE_EXPORTS = 0,
	HW_PE_IMPORTS = 1,
	HW_PE_EXCEPTIONS = 3,
	HW_PE_DEBUG = 6,
	HW_PE_DELAY_IMPORTS = 13,
	HW_PE_DIRECTORY_COUNT = 16,
};

enum { HW_COFF_SYMBOL_SIZE = 18 };

struct hw_pe {
	uint64_t image_base;
	uint32_t image_size;
	bool is_dll;
	bool is_by_gnu_linker;
	struct hw_pe_span {
		uint32_t rva, size;
	} directories[HW_PE_DIRECTORY_COUNT];

	const char *pdb_path; ///< As the linker wrote it, perhaps ""; NULL with no CodeView record.
	uint8_t guid[16];     ///< As the file and the PDB have it.
	uint32_t age;

	uint32_t symbols_offset,
		symbol_count; ///< COFF's table, in the file. Its strings follow it.

	// The reader's own.
	struct hw_pe_blocks *segments; ///< What has been read of each.
	size_t segment_count;
	struct hw_arena arena;
	struct hw_imports imports;
};

static inline bool hw_binary_is_pe(const struct hw_binary *binary)
{
	return binary->format == &hw_pe_format;
}

static inline struct hw_pe *hw_pe_of(const struct hw_binary *binary)
{
	return binary->reader;
}

/** Bytes of the image, which the binary owns. Overrun unless the file has them in one section. */
struct hw_cursor hw_pe_bytes(const struct hw_binary *binary, uint64_t rva, uint64_t size);
/** The string there, or NULL. */
const char *hw_pe_text(const struct hw_binary *binary, uint64_t rva);
/** As hw_pe_bytes, by an offset in the file. Each call reads them anew. */
struct hw_cursor hw_pe_file_bytes(const struct hw_binary *binary, uint64_t offset, uint64_t size);
