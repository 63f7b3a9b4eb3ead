/** @file Evaluates the DWARF expressions of unwind rules (DWARF 5, 2.5), in bounded time. */
#pragma once
#include "base/memory.h"

enum { HW_MAX_OPERATIONS = 64 };

/**
 * A decoded operation. Registers are always DW_OP_bregx and constants DW_OP_constu; the operand of
 * a branch is the index of its target. There is no padding, so that it can be interned.
 */
struct hw_operation {
	uint32_t code, reg;
	uint64_t operand;
};

/** What an expression may look at. A callback returns false if it has no answer. */
struct hw_expression_input {
	bool (*read_reg)(void *context, uint32_t reg, uint64_t *ret);
	bool (*read_word)(void *context, uint64_t runtime_addr, uint64_t *ret);
	void *context;
	uint64_t cfa;
};

/** False if the expression is malformed or runs too long, or if a callback failed. */
bool hw_expression_evaluate(const struct hw_operation *operations, size_t count,
			    const struct hw_expression_input *input, uint64_t *ret);
