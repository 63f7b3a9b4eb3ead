/** @file The inside of an image, for the files of this layer. */
#pragma once
#include "unwind/cfi.h"
#include "unwind/image.h"

enum { HW_MAX_BUILD_ID_SIZE = 64 };

struct hw_segment {
	uint64_t elf_addr, file_offset, size;
};

struct hw_image {
	int fd;
	Elf *elf;
	uint64_t entry; ///< The ELF address at which a process starts.
	char build_id[2 * HW_MAX_BUILD_ID_SIZE + 1];
	HW_VEC(struct hw_segment) code;
	struct hw_cfi cfi;
	struct hw_interner rules;
	struct hw_map rule_ids;
};

/** The rule for a frame at `elf_addr`. Never NULL; lives as long as the image. */
const struct hw_rule *hw_image_rule(struct hw_image *image, uint64_t elf_addr, bool after_call);

/** Copies up to `size` bytes of code, and returns how many there were. */
size_t hw_image_read(const struct hw_image *image, uint64_t elf_addr, size_t size, uint8_t *ret);
