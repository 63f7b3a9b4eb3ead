/** @file An ELF file's headers. It is read and never mapped, so truncating it raises no SIGBUS. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "binary/tables/address_ranges.h"

#include <gelf.h>
#include <time.h>

struct hw_elf_section {
	const char *name;
	GElf_Shdr header;
};

struct hw_elf {
	int fd;
	bool owns_fd;
	Elf *handle;
	const char *path;
	const char *build_id; ///< Lowercase hex, or "".
	uint64_t file_size;
	struct timespec modified;
	bool is_64_bit;
	unsigned machine;			///< An EM_ value.
	HW_VEC(struct hw_elf_section) sections; ///< By section number.
	HW_VEC(GElf_Phdr) segments;
	hw_address_ranges code; ///< The executable addresses.
	struct hw_arena arena;
};

/** Borrows the descriptor. */
HW_MUST_CHECK struct hw_error *hw_elf_create(int fd, const char *path, struct hw_elf **ret);
HW_MUST_CHECK struct hw_error *hw_elf_open(const char *path, struct hw_elf **ret);
/** Gives up the descriptor. What has not been read by now cannot be. */
void hw_elf_close(struct hw_elf *elf);
void hw_elf_destroy(struct hw_elf *elf);

static inline void hw_elf_destroyp(struct hw_elf **elf)
{
	hw_elf_destroy(*elf);
}

/** Whether the file was written to since it was opened, so that its headers may be stale. */
bool hw_elf_has_changed(const struct hw_elf *elf);

/** The section of that name or type, if it has contents in this file; else NULL. */
const struct hw_elf_section *hw_elf_section(const struct hw_elf *elf, const char *name);
const struct hw_elf_section *hw_elf_section_of_type(const struct hw_elf *elf, uint32_t type);
/** A section's contents, which the file owns; NULL if `section` is NULL or cannot be read. */
Elf_Data *hw_elf_data(const struct hw_elf *elf, const struct hw_elf_section *section);
/** From the string table with that number; NULL if it is not there. */
const char *hw_elf_text(const struct hw_elf *elf, size_t section, size_t offset);
/** The section that `section` links to, or NULL. */
const struct hw_elf_section *hw_elf_linked(const struct hw_elf *elf,
					   const struct hw_elf_section *section);

bool hw_elf_read(const struct hw_elf *elf, uint64_t file_offset, size_t size, void *ret);
/** The bytes that are loaded at an address, which the file owns; or NULL. */
const uint8_t *hw_elf_loaded_bytes(struct hw_elf *elf, uint64_t elf_addr, uint64_t size);
/** Bytes as lowercase hex, which the file owns. */
const char *hw_elf_hex(struct hw_elf *elf, const uint8_t *bytes, size_t size);
