/** @file What the views with a function in each row share. */
#pragma once
#include "analysis/sums/tally.h"

#define HW_FUNCTION_COLUMNS                                                                      \
	HW_COLUMN_FUNCTION, HW_COLUMN_MODULE, HW_COLUMN_FILE, HW_COLUMN_LINE, HW_COLUMN_INLINED, \
		HW_COLUMN_VIA, HW_COLUMN_WALL, HW_COLUMN_WALL_SELF, HW_COLUMN_ELAPSED,           \
		HW_COLUMN_CRITICAL, HW_COLUMN_CRITICAL_SELF, HW_COLUMN_THREADS,                  \
		HW_COLUMN_THREAD_MEAN, HW_COLUMN_THREAD_MIN, HW_COLUMN_THREAD_MAX,               \
		HW_COLUMN_THREAD_DEV, HW_COLUMN_CPU, HW_COLUMN_CPU_SELF, HW_COLUMN_CPU_KERNEL,   \
		HW_COLUMN_SPIN, HW_COLUMN_READY, HW_COLUMN_WAIT, HW_COLUMN_SAMPLES,              \
		HW_COLUMN_LANGUAGE

/** HW_FOREIGN_KEY for a node that the bucket has only from its parent thread; else 0. */
static inline uint32_t hw_foreign_flag(const struct hw_selection *selection,
				       const struct hw_bucket *bucket, uint32_t node)
{
	return node != bucket->node &&
			       hw_is_foreign(&selection->profile->calls, bucket->innermost, node)
		       ? HW_FOREIGN_KEY
		       : 0;
}

/** How a function, or one path to it, has been seen. Starts zeroed. */
struct hw_sightings {
	bool called;	 ///< As a real call, not inlined.
	bool in_program; ///< At or below an entry function, such as main.
};

static inline void hw_sight(struct hw_sightings *sightings, const struct hw_node *node)
{
	sightings->called |= !node->inlined;
	sightings->in_program |= node->entry != HW_NONE || node->is_cut;
}

/** Sets the cells of the last row that describe its function. */
void hw_describe_function(const struct hw_selection *selection, uint32_t function,
			  struct hw_sightings sightings, struct hw_table *table);

/** Rows are keyed by function. The caller frees the sightings, which are by function too. */
struct hw_sightings *hw_tally_functions(struct hw_tally *tally, const struct hw_query *query);

/** "0.50 s of real time, 0.40 s of it its own". The caller frees it. */
char *hw_describe_real_time(const struct hw_tally_row *row);
