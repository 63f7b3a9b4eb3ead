/** @file What the views of tasks and regions share: statistics of instances, and their metadata. */
#pragma once
#include "analysis/view.h"

/** Starts zeroed. */
struct hw_durations {
	HW_VEC(uint64_t) ns;
	struct hw_map lanes;
	uint32_t last_thread; ///< Plus one.
};

void hw_durations_add(struct hw_durations *durations, const struct hw_profile *profile,
		      uint32_t thread, uint64_t ns);
/** Sets the last row's count, total, mean, stddev, min, max, p50, p99 and threads. Reorders them.
 */
void hw_durations_emit(struct hw_durations *durations, struct hw_table *table);
void hw_durations_deinit(struct hw_durations *durations);

/** Fills an empty list. Of several values for one key, the last stands. */
void hw_metadata_of(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		    hw_metadata *ret);
/** Sets the last row's metadata. */
void hw_emit_metadata(const struct hw_profile *profile, enum hw_metadata_owner kind, uint32_t owner,
		      struct hw_table *table);
/** Sets the last row's thread, tid, pool, process and pid. */
void hw_emit_thread(const struct hw_profile *profile, uint32_t id, struct hw_table *table);
