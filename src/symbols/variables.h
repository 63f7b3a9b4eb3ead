/** @file Names the locks in a binary's static data as a programmer would write them. */
#pragma once
#include "symbols/symbols.h"
#include "symbols/variable_query.h"

/** Fills in the results. Ask everything at once: each call may walk all units. */
void hw_symbols_name_variables(struct hw_symbols *symbols, struct hw_variable_query *queries,
			       size_t count);
