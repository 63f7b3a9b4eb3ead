/** @file A query on the same profile as another, with some filters changed and no groups. */
#pragma once
#include "analysis/sums/tally.h"

struct hw_subquery {
	struct hw_filters filters;
	struct hw_selection selection;
	struct hw_query query;
};

/** `filters` must name only what those of `model` do. It must not move afterwards. */
void hw_subquery_init(struct hw_subquery *sub, const struct hw_query *model,
		      const struct hw_filters *filters);
void hw_subquery_deinit(struct hw_subquery *sub);

/** What `--working 1` leaves of the query: the time in which one thread works alone. */
void hw_subquery_init_alone(struct hw_subquery *sub, const struct hw_query *model);
