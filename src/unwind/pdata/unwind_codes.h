/** @file Turns the unwind codes of one function, and those that it is chained to, into a rule. */
#pragma once
#include "binary/pe/pe_functions.h"
#include "unwind/rules/rule.h"

/**
 * The rule `offset` bytes into that part of the function, unless an epilogue has begun there. It is
 * of kind HW_RULE_SIGNAL for a machine frame. False, leaving none, if the codes are damaged.
 */
bool hw_unwind_codes_rule(const struct hw_binary *binary, const struct hw_pe_function *part,
			  uint64_t offset, struct hw_rule *ret);
