/** @file Turns the call frame information of one file, as libdw parses it, into our rules. */
#pragma once
#include "base/interner.h"
#include "binary/binary.h"
#include "binary/tables/go_table.h"
#include "unwind/rules/rule.h"

#include <elfutils/libdw.h>

struct hw_cfi {
	const struct hw_binary *binary; ///< Borrowed.
	Dwarf_CFI *eh_frame;
	bool eh_frame_unchecked;
	bool debug_frame_unread; ///< Opening it reads all debug data, so that waits for a need.
	bool is_damaged;	 ///< A table was needed, and refused.
	bool lacked_memory;	 ///< A table could not be loaded, and so not be judged.
	Dwarf *dwarf;
	struct hw_go_table go;		///< It knows where Go's stacks end, and outlasts stripping.
	struct hw_interner expressions; ///< Arrays of struct hw_operation.
};

void hw_cfi_init(struct hw_cfi *cfi, const struct hw_binary *binary);
void hw_cfi_deinit(struct hw_cfi *cfi);

/** The rule at an address; of kind HW_RULE_NONE if there is none, or it is damaged. Not cached. */
void hw_cfi_rule(struct hw_cfi *cfi, uint64_t elf_addr, struct hw_rule *ret);
