/**
 * @file Keeps from libdw the damage that would stall it. It makes room for every register up to
 * the highest that an instruction names, and copies all that for each state that is remembered.
 */
#pragma once
#include "binary/tables/frame_table.h"

/**
 * Whether every entry that libdw may find can be read and is harmless. `header` is the table's
 * `.eh_frame_hdr`, or empty. With `only_by_index`, the table is not gone through from its start.
 */
bool hw_cfi_is_safe(const struct hw_frame_table *table, const struct hw_frame_table *header,
		    bool only_by_index);
