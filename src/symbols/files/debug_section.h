/**
 * @file A debug section, read or decompressed only as far as it is used.
 * Its bytes never move. A zeroed section is empty.
 */
#pragma once
#include "base/cursor.h"
#include "binary/binary.h"

struct hw_section {
	const struct hw_binary *elf;
	uint64_t size;			///< Once decompressed.
	uint64_t file_offset, file_end; ///< What is left to decompress, or the whole plain section.
	uint32_t compression;		///< ELF's number for it, or 0.
	bool lacked_memory;		///< So it reads as missing, though it may be sound.
	uint8_t *bytes;
	bool *block_read;	      ///< If plain.
	struct hw_inflater *inflater; ///< If compressed.
};

/** Finds `.debug_NAME` or `.zdebug_NAME`. False if it is there but cannot be read. */
bool hw_section_init(struct hw_section *section, const struct hw_binary *elf, const char *name);
void hw_section_deinit(struct hw_section *section);

/** A cursor over `size` bytes, or over fewer at the section's end. Overrun if they are missing. */
struct hw_cursor hw_section_read(struct hw_section *section, uint64_t offset, uint64_t size);
/** The string at the offset, or NULL. */
const char *hw_section_text(struct hw_section *section, uint64_t offset);
