/**
 * @file Cuts slices to the selected time and tasks: a sample by its timestamp, the rest exactly.
 */
#pragma once
#include "profile/select/selection.h"

/** The last step of hw_selection_init: it cuts the slices. */
HW_MUST_CHECK struct hw_error *hw_select_time(struct hw_selection *selection);

static inline bool hw_cuts_by_task(const struct hw_selection *selection)
{
	return selection->asked_ancestor || selection->filters->splits_by_task;
}

/** Keeps only the slices that pass. */
void hw_selection_narrow(struct hw_selection *selection,
			 bool (*passes)(void *context, const struct hw_slice *slice),
			 void *context);
/** The time by which filters cut the slice; an instant if they take it whole or not at all. */
struct hw_span hw_slice_span(const struct hw_profile *profile, const struct hw_slice *slice);
/**
 * Whether anything between the two times, or at the first, is selected on that thread, or HW_NONE.
 */
bool hw_selection_touches(const struct hw_selection *selection, uint32_t thread, uint64_t begin,
			  uint64_t end);
/** Whether the filters on time, regions and tasks pass the thread at that time. */
bool hw_selection_has_instant(const struct hw_selection *selection, uint32_t thread, uint64_t time);
/**
 * How much of a thread's time between the two is recorded, and passes the filters on time and
 * regions. It appends those parts to `ret`, unless that is NULL.
 */
uint64_t hw_selection_parts(const struct hw_selection *selection, uint32_t thread, uint64_t begin,
			    uint64_t end, hw_spans *ret);

static inline uint64_t hw_selection_ns(const struct hw_selection *selection, uint32_t thread,
				       uint64_t begin, uint64_t end)
{
	return hw_selection_parts(selection, thread, begin, end, NULL);
}
