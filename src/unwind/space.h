/** @file The executable mappings of one process, as they stand at one moment. */
#pragma once
#include "base/vector.h"
#include "unwind/image/image.h"

struct hw_mapping {
	uint64_t start, end;
	uint64_t bias;		///< Runtime address minus ELF address.
	struct hw_image *image; ///< Borrowed. NULL for generated code and unreadable files.
	uint32_t module;	///< The caller's own number for it.
};

/** A zeroed space is empty. */
struct hw_space {
	HW_VEC(struct hw_mapping) mappings; ///< Sorted, and never overlapping.
};

/** Adds a mapping, which replaces whatever parts of older ones it covers. */
void hw_space_map(struct hw_space *space, const struct hw_mapping *mapping);
/** NULL if nothing executable is there. Valid until the space changes. */
const struct hw_mapping *hw_space_find(const struct hw_space *space, uint64_t runtime_addr);
/** The code of the binary whose variables are there, or NULL. */
const struct hw_mapping *hw_space_find_data(const struct hw_space *space, uint64_t runtime_addr);
/** Makes `space`, which is empty, a copy of `from`. */
void hw_space_copy(struct hw_space *space, const struct hw_space *from);
/** Leaves the space empty. */
void hw_space_deinit(struct hw_space *space);
