/** @file Names the locks in a binary's static data as a programmer would write them. */
#pragma once
#include "symbols/common/variable_query.h"
#include "symbols/symbols.h"

/** Fills in the results. Ask everything at once: each call may walk all units. */
void hw_symbols_name_variables(struct hw_symbols *symbols, struct hw_variable_query *queries,
			       size_t count);
