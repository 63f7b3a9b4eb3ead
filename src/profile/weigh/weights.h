/**
 * @file Shares each thread's exact running time and share of real time among its samples.
 *
 * The time that a thread ran alone is known exactly, and so is the time that it ran in company.
 * Each is shared among its own samples only, so that neither chance nor a loop in step with the
 * timer can move time between the serial and the parallel code.
 */
#pragma once
#include "profile/model/concurrency.h"
#include "profile/sync/sync_model.h"

struct hw_weights {
	struct hw_working working;
	struct hw_slices
		slices; ///< With no critical time, and none for the time when no thread works.
	uint64_t cpu_total_ns; ///< Outside pauses.
};

/**
 * It takes `samples`, which hw_take_samples gave, and frees each thread's once it has its slices.
 * `calls` must have the nodes of hw_make_pseudo_nodes.
 */
struct hw_weights hw_weigh(const struct hw_input *input, const struct hw_calls *calls,
			   const struct hw_histories *histories, const struct hw_threads *threads,
			   const struct hw_sync_model *syncs, hw_samples *samples);
