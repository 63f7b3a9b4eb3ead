/** @file The waits for locks that a selection keeps. */
#pragma once
#include "profile/select/selection.h"

bool hw_is_lock_wait_selected(const struct hw_selection *selection,
			      const struct hw_lock_wait *wait);
/** Their ids, in the order of beginning. A condensed profile has none. The caller frees the list.
 */
hw_keyed_ids hw_selected_lock_waits(const struct hw_selection *selection);
/** For a condensed profile, whose totals have passed the filters on time and tasks already. */
bool hw_is_lock_total_selected(const struct hw_selection *selection,
			       const struct hw_lock_total *total);
/** The real time that a sum of brief waits adds, where that is counted until `*covered`. It moves
 * that. */
uint64_t hw_cover_brief_waits(uint64_t *covered, const struct hw_lock_wait *wait,
			      struct hw_lock_sum sum);
