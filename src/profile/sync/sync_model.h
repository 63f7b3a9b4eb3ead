/** @file The stage that says what threads waited for, where, and who let them go. */
#pragma once
#include "profile/model/annotations.h"
#include "profile/model/intervals.h"
#include "profile/model/locks.h"
#include "profile/model/stage.h"
#include "profile/model/threads.h"
#include "profile/tasks/task_groups.h"
#include "profile/threads/thread_history.h"

struct hw_sync_model {
	struct hw_activity *activities; ///< By thread.
	hw_wait_list waits;		///< By thread, then by time.
	struct hw_locks locks;
	struct hw_annotations regions; ///< Only those that need no markup.
	uint32_t *forked_at;	       ///< By thread, as in hw_thread.
	struct hw_task_groups task_groups;
};

/** It takes `activities`, which hw_take_intervals gave, and finishes them. */
struct hw_sync_model hw_model_syncs(const struct hw_input *input,
				    const struct hw_histories *histories,
				    const struct hw_threads *threads,
				    struct hw_activity *activities, struct hw_stores stores);
