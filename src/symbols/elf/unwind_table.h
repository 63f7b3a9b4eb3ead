/** @file The bounds of functions in `.eh_frame`, which stripping leaves in place. */
#pragma once
#include "symbols/elf/elf_file.h"

/** Appends one range for each entry that can be read, and sorts them. */
void hw_unwind_table_read(struct hw_elf *elf, hw_address_ranges *ret);
