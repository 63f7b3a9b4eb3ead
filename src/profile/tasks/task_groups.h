/** @file TBB's groups of tasks: where each was opened, and when each thread worked for which. */
#pragma once
#include "profile/calls/call_tree.h"
#include "profile/model/stage.h"
#include "profile/model/threads.h"

struct hw_task_group {
	uint64_t begin, end;
	uint64_t done; ///< When its last task ended.
	uint32_t thread, last_thread;
	/** The opener's call that lasts as long as the group; HW_NONE if there is none. */
	uint32_t node;
	bool is_algorithm; ///< Its opener does nothing but work for it, and wait for it.
};

/** A thread runs one task of a group, or several brief ones. */
struct hw_stint {
	uint64_t begin, end;
	uint32_t group;
};

/** A thread's are in time order. */
typedef HW_VEC(struct hw_stint) hw_stints;

struct hw_task_groups {
	HW_VEC(struct hw_task_group) all; ///< In the order of their opening.
	hw_stints *stints;		  ///< By thread.
	size_t thread_count;
};

/** The runtime does not report the end of a task that takes less than this. */
#define HW_BRIEF_TASK_NS 20000

struct hw_task_groups hw_read_task_groups(const struct hw_input *input,
					  const struct hw_calls *calls,
					  const struct hw_threads *threads);
void hw_task_groups_deinit(struct hw_task_groups *groups);

/** The group that a thread works for, or HW_NONE. */
uint32_t hw_task_group_at(const struct hw_task_groups *groups, uint32_t thread, uint64_t time);
/** The task that a stack is in: the outermost call that TBB's scheduler made. Or HW_NONE. */
uint32_t hw_task_on_stack(const struct hw_calls *calls, uint32_t node);
/** The innermost call that is neither TBB's nor a runtime's, if there is one; else `node`. */
uint32_t hw_user_of_tbb(const struct hw_calls *calls, uint32_t node);
