/** @file Sums buckets into a view's rows. The view says which of them each bucket counts for. */
#pragma once
#include "analysis/sums/buckets.h"

struct hw_tally_row {
	uint32_t key, group;
	uint32_t bucket;     ///< One that counts for it.
	uint32_t via_bucket; ///< One of its own, in the runtime call that cost it most; or HW_NONE.
	struct hw_times total, self;
	uint32_t lanes;
	double lanes_ns; ///< Its time on its own threads' stacks, which leaves out forked work.
	double span_ns;	 ///< The length of those slices on the clock.
	double lane_min_ns, lane_max_ns, elapsed_ns;
};

/** Marks a key whose row the bucket counts for only as forked work. */
#define HW_FOREIGN_KEY (UINT32_C(1) << 31)

/**
 * Appends the distinct keys of the bucket's rows, which are dense ids. Returns whether it is the
 * first one's own.
 */
typedef bool hw_keys_fn(void *context, const struct hw_bucket *bucket, hw_ids *keys);

struct hw_tally {
	struct hw_query query;
	hw_buckets buckets;
	HW_VEC(struct hw_tally_row) rows; ///< In the order in which their keys came.
	struct hw_map by_key_and_group;
	struct hw_interner groups;
	double wall_ns;
};

void hw_tally_init(struct hw_tally *tally, const struct hw_query *query, hw_keys_fn *keys_of,
		   void *context);
void hw_tally_deinit(struct hw_tally *tally);

/** The row with that key in that group, or NULL. */
const struct hw_tally_row *hw_tally_find(const struct hw_tally *tally, uint32_t key,
					 uint32_t group);
/** The group of a thread's time, where the query groups by nothing but threads. */
uint32_t hw_tally_thread_group(struct hw_tally *tally, uint32_t thread);
/** Adds a row with the times and the group's names; for NULL, zeros. The view sets the rest. */
void hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row, uint32_t parent,
		   struct hw_table *table);

/** The runtime function or system call that took most of the row's own time, or NULL. */
static inline const char *hw_row_via(const struct hw_tally *tally, const struct hw_tally_row *row)
{
	return row->via_bucket == HW_NONE
		       ? NULL
		       : hw_bucket_via(tally->query.selection, &tally->buckets.at[row->via_bucket]);
}

static inline double hw_thread_mean_ns(const struct hw_tally_row *row)
{
	return row->lanes ? row->lanes_ns / row->lanes : 0;
}

/** The largest distance of a lane's time in the row from their mean. */
static inline double hw_thread_dev_ns(const struct hw_tally_row *row)
{
	double mean_ns = hw_thread_mean_ns(row);
	return row->lanes > 1 ? HW_MAX(row->lane_max_ns - mean_ns, mean_ns - row->lane_min_ns) : 0;
}
