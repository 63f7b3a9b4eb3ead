/** @file Pairs the begins of tasks with their ends, and finds their parents. */
#pragma once
#include "profile/model/annotations.h"
#include "profile/tasks/misuse.h"

typedef __typeof__(((struct hw_result *)0)->steps) hw_steps;

struct hw_task_pairs {
	hw_task_list tasks; ///< None has a node yet. Some may be open, or their own ancestors.
	hw_changes_by_thread changes; ///< For nested tasks alone.
	hw_keyed_ids metadata;	      ///< As in hw_annotations, but not yet sorted.
	hw_ids loose_metadata;	      ///< The notes that no task takes.
	struct hw_misuse misuse;
};

/** It takes `steps`, and frees them as it reads them. */
struct hw_task_pairs hw_pair_tasks(const struct hw_result *result, hw_steps steps);
