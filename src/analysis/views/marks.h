/** @file Which marks and values of counters are selected, for their views and for the exports. */
#pragma once
#include "profile/select/selection_time.h"

/** The task that it was set in, or HW_NONE. One from `hotwait control` has no thread. */
static inline uint32_t hw_marker_task(const struct hw_profile *profile,
				      const struct hw_marker *marker)
{
	return marker->thread == HW_NONE
		       ? HW_NONE
		       : hw_task_at(&profile->annotations, marker->thread, marker->begin);
}

static inline bool hw_is_marker_selected(const struct hw_selection *selection,
					 const struct hw_marker *marker)
{
	return hw_selection_touches(selection, marker->thread, marker->begin, marker->end) &&
	       hw_selection_has_task(selection, hw_marker_task(selection->profile, marker));
}

static inline uint32_t hw_counter_task(const struct hw_profile *profile,
				       const struct hw_counter_value *value)
{
	return hw_task_at(&profile->annotations, value->thread, value->time);
}

static inline bool hw_is_counter_selected(const struct hw_selection *selection,
					  const struct hw_counter_value *value)
{
	return value->label != HW_NONE &&
	       hw_selection_touches(selection, value->thread, value->time, value->time) &&
	       hw_selection_has_task(selection, hw_counter_task(selection->profile, value));
}
