/** @file VTune's columns of time, in terms of ours. */
#pragma once
#include "analysis/sums/tally.h"
#include "vtune/sheet.h"

/** VTune's CPU Time includes spinning. */
static inline double hw_vtune_cpu_ns(const struct hw_times *times)
{
	return times->in_state_ns[HW_RUNNING] + times->in_state_ns[HW_SPINNING];
}

static inline double hw_vtune_percent(double part, double whole)
{
	return whole > 0 ? 100 * part / whole : 0;
}

/** Whether a report has anything to show for that time. */
bool hw_vtune_counts(const struct hw_times *times, bool with_waits);
struct hw_times hw_vtune_sum(const struct hw_tally *tally);

/** In a tree, each time has a column ":Total", in percent, and a column ":Self". */
void hw_vtune_add_time_columns(struct hw_vtune_sheet *sheet, bool with_waits, bool is_tree);
/** Outside a tree, `total` and `whole` are NULL. */
void hw_vtune_add_times(struct hw_vtune_sheet *sheet, bool with_waits, const struct hw_times *self,
			const struct hw_times *total, const struct hw_times *whole);
