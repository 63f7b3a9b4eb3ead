/**
 * @file Looks at a blocked thread from outside. A signal or a ptrace stop would end its wait with
 * EINTR; reading /proc/PID/task/TID/syscall and its memory does not.
 */
#pragma once
#include "record/observe/observation.h"

/** Adds the thread's wait to the batch, unless it has woken. False if we may not look. */
bool hw_blocked_catch(uint32_t pid, uint32_t tid, uint64_t blocked_at, struct hw_batch *batch);

/** A thread's major faults when they were last counted. Starts zeroed. */
struct hw_fault_count {
	uint64_t time, due_at;
	uint32_t total;
};

/** For a thread that has been woken. Adds its new faults to the batch; it asks seldom while there
 * are none. */
void hw_blocked_count_faults(struct hw_fault_count *last, uint32_t pid, uint32_t tid,
			     struct hw_batch *batch);
