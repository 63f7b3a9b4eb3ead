/** @file What the steps of a merge share: the job so far, and where the rank in hand goes in it. */
#pragma once
#include "profile/model/profile.h"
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

	/** The rank in hand. Its things of one kind either follow the job's, from a first id... */
	const struct hw_profile *rank;
	uint64_t begin_ns;
	uint32_t first_process, first_thread, first_lane, first_lock_wait, first_task;
	/** ...or have an id each, since they are matched with the job's or may be left out. */
	hw_ids node_ids, wait_ids, lock_ids, family_ids, task_node_ids, region_ids;
};

/** These turn what the rank in hand has into the job's. HW_NONE and NULL stay so. */
static inline uint32_t hw_moved(uint32_t id, uint32_t first)
{
	return id == HW_NONE ? HW_NONE : id + first;
}

static inline uint32_t hw_mapped(uint32_t id, const hw_ids *ids)
{
	return id == HW_NONE ? HW_NONE : ids->at[id];
}

/** Equal texts come out as one pointer. */
static inline const char *hw_merged_text(struct hw_merger *merger, const char *text)
{
	struct hw_interner *strings = &merger->job->result.strings;
	return text ? hw_interned(strings, hw_intern(strings, text)) : NULL;
}
