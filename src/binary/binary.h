/**
 * @file A program or library on disk, whatever its format: the one model that the unwinder and the
 * symbols share. The file is read and never mapped, so truncating it raises no SIGBUS. It may be
 * damaged. A binary is used from one thread, but for hw_binary_read.
 */
#pragma once
#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/os/file.h"
#include "binary/linkage.h"
#include "binary/tables/address_ranges.h"

/** A part of the file that is loaded into memory. */
struct hw_binary_segment {
	uint64_t elf_addr, file_offset, file_size, memory_size;
	bool is_code, is_writable;
};

struct hw_binary_section {
	const char *name;
	uint64_t elf_addr, file_offset, size;
	uint64_t entry_size; ///< If it is a table and says so; else 0.
	uint32_t type, link; ///< In the format's own numbers.
	bool has_contents;   ///< False if the file holds no bytes for it.
	bool is_loaded, is_code, is_compressed;
};

struct hw_binary {
	const struct hw_binary_format *format;
	void *reader; ///< The format's own.
	int fd;
	bool owns_fd;
	char *path;
	struct hw_file_status status; ///< As it was opened.

	char *build_id; ///< Lowercase hex, or "".
	bool is_64_bit;
	bool is_native;	     ///< Its code is for the CPU of binary/cpu.h.
	uint64_t entry_addr; ///< Where a process starts.
	HW_VEC(struct hw_binary_segment) segments;
	HW_VEC(struct hw_binary_section) sections; ///< By section number.
	hw_address_ranges code; ///< The executable addresses. An id is a section's, or HW_NONE.
	struct hw_arena arena;
};

/** What a format must be able to do. The last four are described at their callers, below. */
struct hw_binary_format {
	const char *magic; ///< What its files start with.
	/** Sets `reader`, and the members from `build_id` to `code`. */
	struct hw_error *(*read_headers)(struct hw_binary *binary);
	/** Stops using the descriptor. */
	void (*close)(void *reader);
	void (*destroy)(void *reader);
	struct hw_cursor (*read_contents)(const struct hw_binary *binary,
					  const struct hw_binary_section *section);
	bool (*read_extents)(const struct hw_binary *binary, bool with_debug_data,
			     hw_address_ranges *ret);
	void (*read_imports)(const struct hw_binary *binary, struct hw_imports *ret);
	void (*read_exports)(const struct hw_binary *binary, struct hw_exports *ret);
};

/** ELF is read only where programs are in that format (`__ELF__`), and PE everywhere. */
extern const struct hw_binary_format hw_elf_format, hw_pe_format;

/** Borrows the descriptor. `path` is for messages, and to find debug files by. */
HW_MUST_CHECK struct hw_error *hw_binary_create(int fd, const char *path, struct hw_binary **ret);
HW_MUST_CHECK struct hw_error *hw_binary_open(const char *path, struct hw_binary **ret);
/** Gives up the descriptor. What has not been read by now cannot be. */
void hw_binary_close(struct hw_binary *binary);
void hw_binary_destroy(struct hw_binary *binary);

static inline void hw_binary_destroyp(struct hw_binary **binary)
{
	hw_binary_destroy(*binary);
}

/** Whether the file was written to since it was opened, so that its headers may be stale. */
bool hw_binary_has_changed(const struct hw_binary *binary);

/** The last section of that name that has contents in this file, or NULL. */
const struct hw_binary_section *hw_binary_section(const struct hw_binary *binary, const char *name);
/** The bytes of that section, which the binary owns; empty if there are none. */
struct hw_cursor hw_binary_contents(const struct hw_binary *binary, const char *name);
bool hw_binary_read(const struct hw_binary *binary, uint64_t file_offset, size_t size, void *ret);
/** The bytes that are loaded at an address, which the binary owns; or NULL. */
const uint8_t *hw_binary_loaded_bytes(struct hw_binary *binary, uint64_t elf_addr, uint64_t size);

/**
 * Fills `ret`, which is empty, with where each function starts and ends by the unwind tables, less
 * damaged entries. Stripping leaves those tables, but for any that are among the debug data.
 * A function may have several parts; see hw_extent_entry.
 * False if there is no function; errno is then ENOMEM if a table had no room.
 */
static inline bool hw_binary_read_extents(const struct hw_binary *binary, bool with_debug_data,
					  hw_address_ranges *ret)
{
	return binary->format->read_extents(binary, with_debug_data, ret);
}

/** Where the function starts that one of those ranges belongs to. The id is the way from there. */
static inline uint64_t hw_extent_entry(const struct hw_address_range *extent)
{
	return extent->start - (uint64_t)(int32_t)extent->id;
}

/** Fills `ret`, unless that is done. It borrows names from the binary. */
void hw_binary_read_imports(const struct hw_binary *binary, struct hw_imports *ret);
/** Fills `ret`, unless that is done. */
void hw_binary_read_exports(const struct hw_binary *binary, struct hw_exports *ret);
