/** @file What the program said about itself, put together: tasks, regions, marks and counters. */
#pragma once
#include "base/sort.h"
#include "profile/calls/call_tree.h"
#include "profile/model/regions.h"
#include "profile/model/spans.h"
#include "profile/model/task_changes.h"

enum hw_task_kind { HW_TASK_NESTED, HW_TASK_OVERLAPPED, HW_TASK_GROUP };

/** The ids of threads fit in this, as more of them would not fit in memory. */
#define HW_TASK_THREAD_MASK 0xfffffffU

/** One instance, in 32 bytes. */
struct hw_task {
	uint64_t begin, end;
	uint32_t label;
	uint32_t parent;      ///< Or HW_NONE.
	uint32_t node;	      ///< HW_NONE if it was all within a pause.
	uint32_t thread : 28; ///< The one that began it.
	enum hw_task_kind kind : 2;
	bool is_open : 1, changed_threads : 1;
};

/** The instances with one name under one parent node, which comes before it. */
struct hw_task_node {
	const char *name, *domain;
	uint32_t parent, depth;
};

struct hw_marker {
	const char *name, *domain;
	uint64_t begin, end;
	uint32_t thread; ///< HW_NONE if it came from outside.
	bool has_duration;
};

struct hw_counter_value {
	uint64_t time;
	double value;
	uint32_t thread, label;
};

enum hw_metadata_owner { HW_OF_TASK, HW_OF_REGION_INSTANCE, HW_OF_MARKER };

typedef HW_VEC(struct hw_task) hw_task_list;
typedef HW_VEC(struct hw_task_node) hw_task_nodes;
typedef HW_VEC(struct hw_task_changes) hw_changes_by_thread;

struct hw_annotations {
	hw_task_list tasks;
	hw_task_nodes nodes;
	hw_changes_by_thread changes;
	HW_VEC(struct hw_region) regions;
	HW_VEC(struct hw_region_instance) region_instances;
	HW_VEC(struct hw_region_part) region_parts;
	HW_VEC(struct hw_marker) markers;
	HW_VEC(struct hw_counter_value) counter_values; ///< In time order.
	hw_keyed_ids metadata; ///< Notes, sorted by the pair of an hw_metadata_owner and its id.
};

void hw_annotations_deinit(struct hw_annotations *annotations);

/** The task that a thread's instant belongs to, or HW_NONE. */
static inline uint32_t hw_task_at(const struct hw_annotations *annotations, uint32_t thread,
				  uint64_t time)
{
	const struct hw_task_changes *changes = &annotations->changes.at[thread];
	return hw_task_after(changes, hw_task_changes_rank(changes, time));
}

/** Each task's number among its node's, from 1 in the order of beginning. The caller frees it. */
uint32_t *hw_number_tasks(const struct hw_annotations *annotations);

/** What a task takes by itself is its duration, less its covered parts. */
struct hw_task_visitor {
	void (*task)(void *context, uint32_t task); ///< Called for each in turn, unless it is NULL.
	/** Takes a part of a task that some child covers. No two parts overlap. */
	void (*cover)(void *context, uint32_t task, uint64_t ns);
	void *context;
};

void hw_visit_tasks(const struct hw_annotations *all, struct hw_task_visitor visitor);
/** For each task, how much of it some child covers. The caller frees it. */
uint64_t *hw_measure_cover(const struct hw_annotations *all);
/** "frame/render/tile". The caller frees it. */
char *hw_task_path(const struct hw_annotations *annotations, uint32_t node);

/** The name in an annotation's label, or "(unnamed)". `label` may be HW_NONE. */
const char *hw_label_name(const struct hw_calls *calls, uint32_t label);
/** "" if it has none. */
const char *hw_label_domain(const struct hw_calls *calls, uint32_t label);
/** The program's own frame that made the call, or NULL. */
const struct hw_frame_row *hw_label_site(const struct hw_calls *calls, uint32_t label);
