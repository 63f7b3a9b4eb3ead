/** @file Where functions start and end by the unwind tables, which outlast stripping. */
#pragma once
#include "base/sort.h"
#include "binary/binary.h"

/** Zeroed is empty. */
struct hw_extents {
	hw_address_ranges ranges;
	hw_keyed_ids distant; ///< The ranges that lie apart from their function's entry, by that.
};

void hw_extents_init(struct hw_extents *extents, const struct hw_binary *binary);
void hw_extents_deinit(struct hw_extents *extents);

/** For an address in a distant part of a function, its entry; any other is returned as it is. */
uint64_t hw_extents_home(const struct hw_extents *extents, uint64_t elf_addr);
/** Appends the distant parts of the function that starts at `entry`. */
void hw_extents_add_distant(const struct hw_extents *extents, uint64_t entry,
			    hw_address_ranges *ret);
