/**
 * @file Finds an ELF file's unwind tables, unchecked, just where libdw would. The binary owns their
 * bytes. One that does not fit in memory is empty, and errno is then ENOMEM: the caller, which
 * clears errno first, decides whether to go on without it.
 */
#pragma once
#include "binary/binary.h"
#include "binary/tables/frame_table.h"
#include "binary/tables/go_table.h"

struct hw_eh_frame {
	struct hw_frame_table table, header;
	bool is_unbounded; ///< The table's own end is not known, so only its index leads into it.
};

/** False if the file has no `.eh_frame`. */
bool hw_elf_eh_frame(const struct hw_binary *binary, struct hw_eh_frame *ret);
/** Reads no table. */
bool hw_elf_has_debug_frame(const struct hw_binary *binary);
/** Decompressed; empty if the file has none. */
struct hw_frame_table hw_elf_debug_frame(const struct hw_binary *binary);
/** False, leaving it empty, if the file has none in a known format. */
bool hw_elf_go_table(const struct hw_binary *binary, struct hw_go_table *ret);

/** ELF's hw_binary_read_extents. */
bool hw_elf_read_extents(const struct hw_binary *binary, bool with_debug_data,
			 hw_address_ranges *ret);
