/** @file Sums the selected slices that no view can tell apart. */
#pragma once
#include "analysis/table/groups.h"

struct hw_times {
	double wall_ns, critical_ns, in_state_ns[HW_HOLDING_UP];
	double kernel_ns;  ///< A part of the running time.
	double held_up_ns; ///< The part of the wall in which it waited, and no thread worked.
	uint64_t samples, waits;
};

struct hw_bucket {
	uint32_t thread, group;
	uint32_t task;	    ///< One of the instances that it does not tell apart, or HW_NONE.
	uint32_t node;	    ///< Whose own time it is.
	uint32_t innermost; ///< `node`, or the node below it in a runtime.
	uint32_t caught;    ///< If blocked: a catch with its kind and call; or HW_NONE.
	uint32_t object;    ///< The string for the file waited for, or HW_NONE.
	uint32_t asked_by;  ///< As in hw_wait.
	uint32_t region;    ///< One of its instances, where rows are split by region.
	uint32_t lock;	    ///< One of the locks that it does not tell apart, or HW_NONE.
	uint32_t waker;	    ///< One of the pool of threads that ended its waits, or HW_NONE.
	uint8_t ender;	    ///< An hw_wait_ender.
	bool in_system, is_blocked, is_join;
	struct hw_times times;
	double span_ns; ///< The length of its slices on the clock.
};

typedef HW_VEC(struct hw_bucket) hw_buckets;

/**
 * Returns the wall of all that is selected. Unless it is NULL, `bucket_of_slice` gets the bucket of
 * each slice that is a part of a thread's own time.
 */
double hw_fill_buckets(const struct hw_query *query, uint32_t *bucket_of_slice, hw_buckets *ret);
/** The bucket that the slice belongs in, with no time yet. */
struct hw_bucket hw_bucket_for(const struct hw_selection *selection, const struct hw_slice *slice);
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
