/** @file Works out a frame's layout by running its function's code on symbolic values. */
#pragma once
#include "unwind/rules/code_window.h"
#include "unwind/rules/rule.h"

/** Runs from `elf_addr` to a return. The rule is of kind HW_RULE_NONE if there is no telling. */
void hw_flow_rule(struct hw_code *code, const struct hw_extent *function, uint64_t elf_addr,
		  bool after_call, struct hw_rule *ret);

struct hw_frame_size {
	uint32_t bytes; ///< From SP up to the CFA; 0 if the code never gets there.
	bool exact;	///< If not, `bytes` is the least that it can be.
};

/** Runs from `entry`, through the function's prologue, to `elf_addr`. */
struct hw_frame_size hw_flow_frame_size(struct hw_code *code, const struct hw_extent *function,
					uint64_t entry, uint64_t elf_addr);
