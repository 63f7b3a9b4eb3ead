/** @file The call sites that block, for the waits view and the summary. */
#pragma once
#include "analysis/sums/tally.h"

/** A row for each site. Its `bucket` tells the function, the line, the call and the kind. */
void hw_tally_waits(struct hw_tally *tally, const struct hw_query *query, bool by_object);
/** "sleep", "lock", "join"...; NULL for a wait that was never caught. */
const char *hw_wait_kind_name(const struct hw_profile *profile, const struct hw_bucket *bucket);
