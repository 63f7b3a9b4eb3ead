/**
 * @file The true time that lies under the slices whose weights are estimates.
 *
 * A sample's weights stand for a period, wherever a filter's edges fall. But the slices of a thread
 * lie end to end, so their spans say exactly how long it ran or queued in any part of the run.
 */
#pragma once
#include "base/workers.h"
#include "profile/select/selection.h"

/** Slices of each kind are fitted to their own true time. */
enum hw_estimate {
	HW_EXACT,
	HW_ESTIMATED_RUNNING,
	HW_ESTIMATED_QUEUEING, ///< Its length is known, but it goes to a nearby sample's task.
};

static inline enum hw_estimate hw_estimate_of(const struct hw_slice *slice)
{
	return slice->is_estimated   ? HW_ESTIMATED_RUNNING
	       : slice->borrows_task ? HW_ESTIMATED_QUEUEING
				     : HW_EXACT;
}

/** Its weights accrue evenly from its begin to its end. */
struct hw_stretch {
	uint64_t begin, end;
	double wall_ns, critical_ns;
	uint32_t thread;
	uint32_t task; ///< HW_NONE unless the selection is cut by task.
	enum hw_estimate kind;
};

typedef void hw_stretch_fn(void *context, const struct hw_stretch *stretch);

/** Visits what the filters on time, regions and tasks leave of some of the profile's slices. */
void hw_visit_measured_time(const struct hw_selection *selection, struct hw_part slices,
			    hw_stretch_fn *visit, void *context);
/** A slice in [unsampled] at the stretch's begin, with no weights yet. */
struct hw_slice hw_unsampled_slice(const struct hw_profile *profile,
				   const struct hw_stretch *stretch);
