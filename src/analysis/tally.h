/**
 * @file Sums selected slices into a view's rows. Slices that no view can tell apart are summed into
 * a bucket first, and the view says which of its rows each bucket counts for.
 */
#pragma once
#include "analysis/view.h"

struct hw_times {
	double wall_ns, critical_ns, in_state_ns[HW_HOLDING_UP];
	uint64_t samples, waits;
};

struct hw_bucket {
	uint32_t thread, group;
	uint32_t task;	    ///< One of the instances that it does not tell apart, or HW_NONE.
	uint32_t node;	    ///< Whose own time it is.
	uint32_t innermost; ///< `node`, or the place below it in a runtime.
	uint32_t caught;    ///< If blocked: a catch with its kind and call; or HW_NONE.
	uint32_t object;    ///< The result's string, or HW_NONE.
	uint32_t region;    ///< Likewise an instance, where rows are split by region.
	uint32_t lock;	    ///< One of the locks that it does not tell apart, or HW_NONE.
	bool in_system, is_blocked, is_join;
	struct hw_times times;
	double span_ns; ///< The length of its slices on the clock.
};

struct hw_tally_row {
	uint32_t key, group;
	uint32_t bucket;     ///< One that counts for it.
	uint32_t via_bucket; ///< One of its own, in the runtime call that cost it most; or HW_NONE.
	struct hw_times total, self;
	uint32_t lanes;
	double lanes_ns; ///< Its time on its own threads' stacks, which leaves out forked work.
	double lane_min_ns, lane_max_ns, elapsed_ns;
};

/** Marks a key whose row the bucket counts for only as forked work. */
#define HW_FOREIGN_KEY (UINT32_C(1) << 31)

/** Appends the distinct keys of the bucket's rows. Returns whether it is the first one's own. */
typedef bool hw_keys_fn(void *context, const struct hw_bucket *bucket, hw_ids *keys);

struct hw_tally {
	struct hw_query query;
	HW_VEC(struct hw_bucket) buckets;
	HW_VEC(struct hw_tally_row) rows; ///< In the order in which their keys came.
	struct hw_map by_key_and_group;
	struct hw_interner groups;
	double wall_ns;
};

void hw_tally_init(struct hw_tally *tally, const struct hw_query *query, hw_keys_fn *keys_of,
		   void *context);
void hw_tally_deinit(struct hw_tally *tally);

/** The bucket that the slice belongs in, with no time yet. */
struct hw_bucket hw_bucket_for(const struct hw_selection *selection, const struct hw_slice *slice);
/** The row with that key in that group, or HW_NONE. */
uint32_t hw_tally_find(const struct hw_tally *tally, uint32_t key, uint32_t group);
/** Adds a table row with the times and the group's names. The view then sets the rest. */
struct hw_row *hw_tally_emit(const struct hw_tally *tally, const struct hw_tally_row *row,
			     uint32_t parent, struct hw_table *table);
/** Likewise, with zeros if `row` is NULL. */
struct hw_row *hw_tally_emit_or_zeros(const struct hw_tally *tally, const struct hw_tally_row *row,
				      uint32_t parent, struct hw_table *table);
/** The group of a thread's time, where the query groups by nothing but threads. */
uint32_t hw_tally_thread_group(struct hw_tally *tally, uint32_t thread);
/** The name of the lock or the path of the file that it waited for, or "". */
const char *hw_bucket_object(const struct hw_selection *selection, const struct hw_bucket *bucket);
/** The runtime function or system call that the bucket's time was in, or NULL. */
const char *hw_bucket_via(const struct hw_selection *selection, const struct hw_bucket *bucket);

void hw_add_times(struct hw_times *sum, const struct hw_times *times);

static inline double hw_thread_ns(const struct hw_times *times)
{
	double total = 0;
	for (size_t state = 0; state < HW_COUNT(times->in_state_ns); state++)
		total += times->in_state_ns[state];
	return total;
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
