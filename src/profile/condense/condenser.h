/**
 * @file What the steps of condensing share: the run so far, and the segment in hand.
 *
 * Other segments are being built from the outline meanwhile, so nothing that they read of it is
 * changed until the last has been taken. Each step keeps its own sums, and then moves them in.
 */
#pragma once
#include "profile/condense/binned_sums.h"
#include "profile/select/selection.h"

struct hw_condenser {
	struct hw_profile *run; ///< The outline, which becomes the condensed profile.
	struct hw_condensed *condensed;
	struct hw_span part; ///< Of the run.
	size_t most_rows;    ///< For the sums of slices, if they are kept by bins of time; else 0.
	/** The nodes that segments have made, which will follow the outline's. */
	__typeof__(((struct hw_calls *)0)->nodes) nodes;
	struct hw_interner node_keys;
	uint32_t *task_of_node; ///< The instance that stands for all of a task node's.

	const struct hw_profile *segment;
	const struct hw_selection *selection; ///< Of `segment`.
	hw_ids node_ids;		      ///< Of its nodes beyond the outline's.
};

/** Turns the segment's node into the run's. HW_NONE stays so. */
static inline uint32_t hw_run_node(const struct hw_condenser *condenser, uint32_t node)
{
	size_t shared = condenser->run->calls.nodes.count;
	return node < shared || node == HW_NONE ? node : condenser->node_ids.at[node - shared];
}

/** The instance that stands for this one. HW_NONE stays so. */
static inline uint32_t hw_run_task(const struct hw_condenser *condenser, uint32_t task)
{
	uint32_t node = task == HW_NONE ? HW_NONE : condenser->run->annotations.tasks.at[task].node;
	if (node == HW_NONE)
		return task;
	uint32_t *known = &condenser->task_of_node[node];
	return *known = *known == HW_NONE ? task : *known;
}

static inline void hw_note_bins(const struct hw_condenser *condenser,
				const struct hw_binned_sums *sums)
{
	if (sums->rows.count)
		condenser->condensed->bin_ns =
			HW_MAX(condenser->condensed->bin_ns, hw_bin_ns(sums));
}
