/** @file Carries the calls that block across an edge, with the transfers that may have ended them.
 */
#pragma once
#include "profile/segments/carried_rows.h"

/** Starts zeroed, but for `carried`. */
struct hw_lasting_calls {
	struct hw_carried_rows *carried;
	struct hw_map numbers; ///< Of `latest`, by hw_transfer_key.
	HW_VEC(HW_HELD(struct hw_transfer_row)) latest;
	__typeof__(((struct hw_result *)0)
			   ->transfers) pairings; ///< The rows that pair local sockets.
	struct hw_map peers;
	size_t paired; ///< How many of `pairings` that has.
};

/** Takes one chunk. `first` is, by table, the number of its first row. */
void hw_follow_calls(struct hw_lasting_calls *calls, const struct hw_result *rows,
		     const uint64_t *first, const struct hw_result *so_far);
void hw_lasting_calls_deinit(struct hw_lasting_calls *calls);
