/** @file What the two views of code, lines and asm, share. */
#pragma once
#include "analysis/sums/function_rows.h"

/** The functions that --function names, the costliest first, with their totals. */
struct hw_listed_functions {
	struct hw_tally tally;
	hw_ids functions;
};

void hw_listed_functions_init(struct hw_listed_functions *listed, const struct hw_query *query);
void hw_listed_functions_deinit(struct hw_listed_functions *listed);

/** "walk (lines.c:15): 1.80 s of real time…". Warns if its samples are too few to compare. */
const char *hw_listed_heading(const struct hw_listed_functions *listed, uint32_t id,
			      struct hw_table *table);
