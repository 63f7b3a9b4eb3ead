/**
 * @file Closes open tasks, breaks cycles, drops what was paused, and gives tasks their nodes and
 * their threads' time.
 */
#pragma once
#include "profile/model/threads.h"
#include "profile/tasks/task_pairing.h"

/** The first three are as in hw_annotations. */
struct hw_task_tree {
	hw_task_list tasks;
	hw_task_nodes nodes;
	hw_changes_by_thread changes;
	struct hw_misuse misuse; ///< What pairing found, too.
};

/** It takes `pairs`, whose millions of tasks it finishes in place. */
struct hw_task_tree hw_grow_task_tree(const struct hw_input *input, const struct hw_calls *calls,
				      const struct hw_threads *threads, struct hw_task_pairs pairs);
