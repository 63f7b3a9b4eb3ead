/** @file The inside of an image, for the files of this layer. */
#pragma once
#include "unwind/cfi/cfi.h"
#include "unwind/image/image.h"
#include "unwind/image/linkage.h"
#include "unwind/image/lookup.h"

enum { HW_MAX_BUILD_ID_SIZE = 64 };

struct hw_image {
	struct hw_code_file file;
	Elf *elf;
	uint64_t entry; ///< The ELF address at which a process starts.
	char build_id[2 * HW_MAX_BUILD_ID_SIZE + 1];
	uint64_t data_start, data_end; ///< Around the writable segments.
	struct hw_cfi cfi;
	struct hw_lookups lookups;
	struct hw_linkage linkage;
};
