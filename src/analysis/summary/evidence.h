/** @file Where a finding's figure can be seen, and the command that shows it. */
#pragma once
#include "analysis/table/view.h"

/** A view, and what is added to the summary's own filters. What is not set is NULL or 0. */
struct hw_evidence {
	const char *view, *group_by, *sort;
	const char *function; ///< It takes the place of the summary's functions.
	const char *lock, *region, *rank;
	uint32_t instance;
	bool alone; ///< Only while one thread worked.
	bool serial, stacks;
};

#define HW_EVIDENCE(...) ((struct hw_evidence){.view = __VA_ARGS__})

/** In memory of `arena`. */
const char *hw_evidence_command(const struct hw_query *query, const struct hw_evidence *evidence,
				struct hw_arena *arena);
/** The filters that select it. They borrow from both arguments. */
struct hw_filters hw_evidence_filters(const struct hw_query *query, struct hw_evidence *evidence);
