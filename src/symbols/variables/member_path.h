/** @file The members and indexes that lead to an offset in a type. */
#pragma once
#include "symbols/variables/types.h"

/**
 * Appends `.shards[3].lock`. It ends at a lock or a scalar, or else with the rest of the offset, as
 * in `.storage+0x8`. A class that is only declared is looked for in all units.
 */
void hw_add_member_path(hw_buffer *out, struct hw_types *types, struct hw_type *type,
			uint64_t offset);
