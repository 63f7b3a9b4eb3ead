/** @file The members and indexes that lead to an offset in a type. */
#pragma once
#include "base/buffer.h"
#include "symbols/variables/layout.h"

/**
 * Appends `.shards[3].lock`. It ends at a lock or a scalar, or else with the rest of the offset, as
 * in `.storage+0x8`.
 */
void hw_add_member_path(hw_buffer *out, struct hw_type_opener opener, struct hw_type *type,
			uint64_t offset);
