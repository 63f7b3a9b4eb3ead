/** @file The frames that x86-64 code lays out by convention. */
#pragma once
#include "unwind/rules/rule.h"

/** The return address is on top of the stack, as at a function's first instruction. */
static const struct hw_rule hw_entry_rule = {
	.kind = HW_RULE_CALL,
	.unchanged = HW_CALLEE_SAVED,
	.cfa = {.kind = HW_FORMULA_REG, .base = HW_REG_SP, .offset = 8},
	.formula_count = 1,
	.formulas = {{.kind = HW_FORMULA_AT_CFA, .reg = HW_REG_PC, .offset = -8}},
};

/** After "push %rbp; mov %rsp, %rbp". What became of the other registers is not known. */
static const struct hw_rule hw_frame_pointer_rule = {
	.kind = HW_RULE_CALL,
	.cfa = {.kind = HW_FORMULA_REG, .base = HW_REG_FP, .offset = 16},
	.formula_count = 2,
	.formulas = {{.kind = HW_FORMULA_AT_CFA, .reg = HW_REG_PC, .offset = -8},
		     {.kind = HW_FORMULA_AT_CFA, .reg = HW_REG_FP, .offset = -16}},
};
