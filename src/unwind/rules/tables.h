/** @file A binary's unwind tables, whatever their format. A reader's own state starts with this. */
#pragma once
#include "base/interner.h"
#include "unwind/rules/code_window.h"
#include "unwind/rules/rule.h"

struct hw_unwind_tables {
	/** The rule at an address; of kind HW_RULE_NONE if there is none. Not cached. */
	void (*find_rule)(struct hw_unwind_tables *tables, uint64_t elf_addr, bool after_call,
			  struct hw_rule *ret);
	void (*destroy)(struct hw_unwind_tables *tables);

	const struct hw_binary *binary; ///< Borrowed.
	bool is_damaged;		///< A table was needed, and refused.
	bool lacked_memory;		///< A table could not be loaded, and so not be judged.
	struct hw_interner expressions; ///< Arrays of struct hw_operation.
};

/** For `follows_call`. A file that has been truncated gets the benefit of the doubt. */
static inline bool hw_may_follow_call(struct hw_code *code, uint64_t elf_addr)
{
	struct hw_target target;
	return hw_code_call_before(code, elf_addr, &target) || code->truncated;
}
