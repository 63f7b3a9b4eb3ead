/**
 * @file Sentences under a table, with sums that no row has. A finding quotes such sums, and its
 * command must show them.
 */
#pragma once
#include "analysis/table/view.h"

/** Adds them to `ret`, in memory of `arena`. `table` is what the view made of the query. */
void hw_add_footnotes(const struct hw_view *view, const struct hw_query *query,
		      const struct hw_table *table, struct hw_arena *arena, hw_texts *ret);
