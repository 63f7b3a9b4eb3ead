/** @file Sums the selected instances of regions, for the regions view and the summary. */
#pragma once
#include "analysis/sums/durations.h"

struct hw_region_row {
	const struct hw_region_instance *first;
	struct hw_durations durations;
	double total_ns, barrier_wait_ns, imbalance_ns, wall_ns, cpu_ns;
	uint32_t most_threads;
	uint32_t slowest_thread; ///< The one that is most often last, or HW_NONE.
	uint32_t times_slowest;
	hw_ids outliers; ///< Instances, in order.
	/** Those with a part of the work to speak of, by their own CPU time, largest first. */
	hw_keyed_ids functions;
	bool lacks_slices; ///< Its wall, CPU time and functions are unknown.
};

typedef HW_VEC(struct hw_region_row) hw_region_rows;

bool hw_is_instance_selected(const struct hw_selection *selection,
			     const struct hw_region_instance *instance);
/**
 * Adds the rows to `ret`: for each region, or with --group-by instance for each of its instances.
 */
void hw_sum_regions(const struct hw_query *query, hw_region_rows *ret);
void hw_region_rows_deinit(hw_region_rows *rows);
/** The longest outlier, or NULL. Adds to `*excess_ns` what all of them take beyond the usual. */
const struct hw_region_instance *hw_worst_outlier(const struct hw_annotations *all,
						  const struct hw_region_row *row,
						  double *excess_ns);

/** The task that was open where the instance began. */
static inline uint32_t hw_task_of_instance(const struct hw_profile *profile,
					   const struct hw_region_instance *instance)
{
	return hw_task_at(&profile->annotations, instance->thread, instance->begin);
}
