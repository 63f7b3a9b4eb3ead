/**
 * @file Makes one profile of an MPI job's ranks, each of which has had the time model applied by
 * itself. Wall and critical time are divided by the number of ranks. `working` counts all ranks'
 * threads, and `critical_path` is one rank's after another's. The result that it has holds only
 * what views look up: no stacks, threads or switches. Likewise `waits` are those of its slices.
 */
#pragma once
#include "profile/model/profile.h"
#include "result/job.h"
#include "result/union.h"

struct hw_merger {
	struct hw_profile *job;
	struct hw_union names;
	__typeof__(((struct hw_calls *)0)->nodes) nodes;
	struct hw_interner node_keys, catch_keys, pool_keys, family_keys, region_keys, warnings;
	struct hw_interner task_keys;
	HW_VEC(hw_ids) warned; ///< By warning: the ranks that have it.
	hw_spans working;      ///< Each thread's stretches of work.
	uint32_t lanes;
	double paused_ns, complete_samples;

	/** The rank in hand, and where its things go. */
	const struct hw_profile *rank;
	uint64_t begin_ns;
	uint32_t first_thread, first_lock_wait, first_task;
	hw_ids node_ids;
};

/** Takes the job's facts. */
void hw_merger_init(struct hw_merger *merger, struct hw_job *job);
/** Once for each of the job's ranks, in order. */
void hw_merger_add(struct hw_merger *merger, const struct hw_rank *place, struct hw_profile *rank);
/** Frees all but the profile. */
struct hw_profile *hw_merger_finish(struct hw_merger *merger);

/** Steps of the above. */
void hw_merge_nodes(struct hw_merger *merger);
void hw_merge_locks(struct hw_merger *merger);
void hw_merge_annotations(struct hw_merger *merger);
void hw_order_merged_annotations(struct hw_annotations *all);

/** These turn what the rank in hand has into the job's. HW_NONE and NULL stay so. */
static inline uint32_t hw_moved(uint32_t id, size_t first)
{
	return id == HW_NONE ? HW_NONE : id + (uint32_t)first;
}

static inline uint32_t hw_merged_thread(const struct hw_merger *merger, uint32_t thread)
{
	return hw_moved(thread, merger->first_thread);
}

static inline uint32_t hw_merged_node(const struct hw_merger *merger, uint32_t node)
{
	return node == HW_NONE ? HW_NONE : merger->node_ids.at[node];
}

static inline uint32_t hw_merged_string(const struct hw_merger *merger, uint32_t string)
{
	return hw_union_id(&merger->names, HW_TABLE_STRINGS, string);
}

/** Equal texts come out as one pointer. */
static inline const char *hw_merged_text(struct hw_merger *merger, const char *text)
{
	struct hw_interner *strings = &merger->job->result.strings;
	return text ? hw_interned(strings, hw_intern(strings, text)) : NULL;
}
