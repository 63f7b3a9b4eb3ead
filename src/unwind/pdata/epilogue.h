/** @file Unwind codes describe only prologues, so an epilogue is read from the machine code. */
#pragma once
#include "unwind/rules/code_window.h"
#include "unwind/rules/rule.h"

/** True, with its rule, if all that is left of the frame at the address is popped from there on. */
bool hw_epilogue_rule(struct hw_code *code, uint64_t elf_addr, struct hw_rule *ret);

/** Whether a rule has only the return address on the stack. */
static inline bool hw_rule_is_frameless(const struct hw_rule *rule)
{
	return rule->kind == HW_RULE_CALL && rule->cfa.base == HW_REG_SP &&
	       rule->cfa.offset == HW_WORD_SIZE;
}
