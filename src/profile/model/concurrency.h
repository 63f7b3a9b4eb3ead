/** @file How many threads were working at each instant, and so what an instant's share is. */
#pragma once
#include "profile/model/spans.h"

struct hw_working_step {
	uint64_t time;
	double wall_ns; ///< What a thread that had always worked would have had by `time`.
	uint32_t count; ///< From `time` to the next step, which has another count.
};

struct hw_working {
	HW_VEC(struct hw_working_step) steps; ///< The first is at 0, the last at the run's end.
	/** For each of some equal lengths of time from `indexed_from` on: the step that it begins
	 * in. */
	hw_ids index;
	uint64_t indexed_from;
	unsigned index_bits; ///< That length is two to this power.
};

/** `stretches` are the times in which each thread worked, in any order, within [0, end]. */
void hw_working_init(struct hw_working *working, const hw_spans *stretches, uint64_t end);
/** Appends stretches from which hw_working_init would make these counts, `shift_ns` later. */
void hw_working_stretches(const struct hw_working *working, uint64_t shift_ns, hw_spans *ret);
void hw_working_deinit(struct hw_working *working);

uint32_t hw_working_count(const struct hw_working *working, uint64_t time);
/** The share of real time of a thread that works throughout a span. */
double hw_working_wall_ns(const struct hw_working *working, uint64_t begin, uint64_t end);
/** Appends, in order, the longest spans in which `least` to `most` threads worked. */
void hw_working_spans(const struct hw_working *working, uint32_t least, uint32_t most,
		      hw_spans *ret);
