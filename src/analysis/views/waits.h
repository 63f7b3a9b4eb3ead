/** @file The call sites that block, for the waits view and the summary. */
#pragma once
#include "analysis/sums/tally.h"

#define HW_UNRECORDED_WAKER "[not recorded]"

/**
 * A row for each site. Its `bucket` tells the function, the line, the call, the kind and the asker.
 * Returns each row's waker, which may be NULL, in an array to be freed.
 */
const char **hw_tally_waits(struct hw_tally *tally, const struct hw_query *query, bool by_object);
/** "sleep", "lock", "join"...; NULL for a wait that was never caught. */
const char *hw_wait_kind_name(const struct hw_profile *profile, const struct hw_bucket *bucket);
/** The function for which a helper waited, or HW_NONE. */
uint32_t hw_bucket_asker(const struct hw_selection *selection, const struct hw_bucket *bucket);
/** By pool: the name that all its threads have, or else its own. The array is to be freed. */
const char **hw_name_wakers(const struct hw_profile *profile);
/** One of those `names`, or "[timer]" and the like; NULL if it is unknown. */
const char *hw_bucket_waker(const struct hw_profile *profile, const char *const *names,
			    const struct hw_bucket *bucket);
