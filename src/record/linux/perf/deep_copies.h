/**
 * @file Copies more of the stack in each sample, once small rings turn out to cut stacks.
 *
 * A small ring goes with a small copy, so that the ring lasts while the collector is late. That
 * serves most programs, but not one whose frames are large and brief, such as GCC. An event's copy
 * cannot be changed, so every thread is then given new clocks in place of the old. Their ring holds
 * only a few samples, and if many are lost the old clocks come back for good.
 */
#pragma once
#include "record/observe/observation.h"

#include <stdatomic.h>

struct hw_perf;

/** Starts zeroed, but for `cut_samples`. */
struct hw_deep_copies {
	const _Atomic uint64_t *cut_samples; ///< The worker's count of those that lacked bytes.
	enum {
		HW_COPIES_SMALL,
		HW_COPIES_ATTACHING,
		HW_COPIES_DEEP,
		HW_COPIES_LEAVING,
		HW_COPIES_SETTLED
	} state;
	uint64_t samples, lost, cut_before; ///< Of late.
	size_t ring_count;		    ///< Later rings have no such clocks.
	uint64_t attached_at;
	uint32_t rounds; ///< Of attaching.
	HW_VEC(int) events;
};

/** Takes a batch that the perf engine's watch has seen. */
void hw_deep_copies_follow(struct hw_deep_copies *self, const struct hw_perf *perf,
			   const struct hw_batch *batch);
void hw_deep_copies_deinit(struct hw_deep_copies *self);
