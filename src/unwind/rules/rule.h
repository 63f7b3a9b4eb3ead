/**
 * @file How to get from a frame at one address to its caller. As in DWARF, the CFA is the stack
 * pointer just before the call. Rules have no padding and are zero where unused, to be interned.
 */
#pragma once
#include "binary/cpu.h"
#include "unwind/rules/expression.h"

enum hw_formula_kind {
	HW_FORMULA_AT_CFA,	  ///< *(CFA + offset)
	HW_FORMULA_CFA,		  ///< CFA + offset
	HW_FORMULA_REG,		  ///< base + offset
	HW_FORMULA_AT_EXPRESSION, ///< *(expression)
	HW_FORMULA_EXPRESSION,
	HW_FORMULA_SAVED_SP, ///< *(base + offset) + 8: a CFA, from the SP that was saved on entry.
};

/** How to work out the caller's value of `reg`: what DWARF calls a register rule. */
struct hw_formula {
	uint16_t kind;
	uint8_t reg, base;
	int32_t offset; ///< For an expression, its id in the image.
};

enum hw_rule_kind {
	HW_RULE_NONE,
	HW_RULE_CALL,
	HW_RULE_SIGNAL,	     ///< A signal trampoline: its "caller" was interrupted.
	HW_RULE_OUTERMOST,   ///< There is no caller.
	HW_RULE_CONTEXT_END, ///< No frame: what a coroutine's outermost function will return to.
};

struct hw_rule {
	uint8_t kind;
	uint8_t formula_count;
	bool follows_call;  ///< Known only when the address is looked up as a return address.
	bool follows_clone; ///< A new thread starts here, with no caller.
	uint32_t unchanged; ///< A bit for each register that still has the caller's value.
	struct hw_formula cfa;
	/** Includes the PC. The caller's SP is the CFA unless it is here. */
	struct hw_formula formulas[HW_REG_COUNT];
};
_Static_assert(sizeof(struct hw_rule) == 16 + 8 * HW_REG_COUNT, "a rule has no padding");

static inline void hw_rule_add(struct hw_rule *rule, struct hw_formula formula)
{
	rule->formulas[rule->formula_count++] = formula;
}
