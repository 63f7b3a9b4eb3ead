/**
 * @file Records a process that is already running, with its descendants. Nothing is loaded into it,
 * and it is never stopped or signalled.
 */
#pragma once
#include "record/linux/blocked_watch.h"
#include "record/linux/obstacles.h"
#include "record/linux/perf/perf.h"
#include "record/linux/timer/proc_poller.h"

/** Starts zeroed but for `pid`. */
struct hw_attachment {
	uint32_t pid;
	uint64_t origin;
	HW_VEC(struct hw_observation) baselines; ///< A reading of each thread as recording began.
	struct hw_map baseline_by_tid;
	uint32_t out_of_reach;	      ///< How many descendants we may not profile.
	const char *why_out_of_reach; ///< Of the last of them, as hw_why_hidden gives it.
	bool has_exited;
};

/** Says why `pid` names no process to attach to. */
HW_MUST_CHECK struct hw_error *hw_attachment_check(uint32_t pid);
/**
 * Refuses a process of which we could have neither samples nor the stacks of waits. `no_perf` is
 * NULL if there are perf events.
 */
HW_MUST_CHECK struct hw_error *hw_attachment_check_worth(uint32_t pid,
							 const struct hw_obstacle *no_perf);
/** Adds the CPUs that any of the threads is allowed. */
void hw_attachment_add_cpus(const struct hw_attachment *attachment, struct hw_cpus *ret);
/** Puts events on every thread. Those that start later inherit them. */
HW_MUST_CHECK struct hw_error *hw_attachment_open(struct hw_attachment *attachment,
						  struct hw_perf *perf);
/**
 * The first batch: all that exists, as if it had begun at `origin`, which is now. `poller` is NULL
 * with perf events.
 */
struct hw_batch *hw_attachment_begin(struct hw_attachment *attachment, struct hw_perf *perf,
				     struct hw_poller *poller, uint64_t origin);
/** Makes the batch's readings count from the origin, and returns `has_exited`. */
bool hw_attachment_follow(struct hw_attachment *attachment, const struct hw_watch *watch,
			  struct hw_batch *batch);
void hw_attachment_deinit(struct hw_attachment *attachment);
