/** @file Stretches that recur: the frames that a program marks, and its parallel regions. */
#pragma once
#include "base/vector.h"

enum hw_region_kind {
	HW_REGION_FRAME,
	HW_REGION_MARKED,   ///< By ITT's region calls.
	HW_REGION_PARALLEL, ///< OpenMP's, or one of TBB's algorithms.
	HW_REGION_BARRIER,  ///< The phase before a barrier's release.
	HW_REGION_THREADS,  ///< That one call starts and joins.
};

struct hw_region {
	const char *name, *domain;
	enum hw_region_kind kind;
	uint32_t file, line; ///< `file` is a string of the result. HW_NONE and 0 if unknown.
	hw_ids instances;    ///< In order.
	uint64_t usual_ns;   ///< The median duration.
	/** Of one that needs no markup: tells it from others of its name, in any segment of the
	 * run. */
	uint64_t origin;
};

/** One thread's time in an instance. */
struct hw_region_part {
	uint64_t begin, end;
	uint32_t thread;
};

struct hw_region_instance {
	uint64_t begin, end;
	uint64_t barrier_wait_ns;
	uint32_t region, number; ///< From 1.
	uint32_t thread;	 ///< That opened it.
	uint32_t node;		 ///< Where, for an OpenMP region; else HW_NONE.
	uint32_t slowest_thread; ///< The last to arrive, or HW_NONE.
	/** With no parts it is a frame, which takes in every thread. */
	uint32_t first_part, part_count;
	bool is_outlier;
};

static inline const char *hw_region_kind_name(enum hw_region_kind kind)
{
	static const char *const names[] = {"frame", "region", "parallel", "barrier", "threads"};
	return names[kind];
}

/** The real time that perfect balance would save, given a core for each thread. */
static inline double hw_imbalance_ns(const struct hw_region_instance *instance)
{
	return instance->part_count ? (double)instance->barrier_wait_ns / instance->part_count : 0;
}
