/** @file Answers hw_symbols_name_variables: symbols find a variable, and DWARF gives its type. */
#pragma once
#include "symbols/common/variable_query.h"
#include "symbols/dwarf/debug_info.h"

/** `symtab` holds the variables. `info` may be NULL. The binary owns the names. */
void hw_name_variables(struct hw_binary *binary, const struct hw_symtab *symtab,
		       struct hw_debug_info *info, struct hw_variable_query *queries, size_t count);
