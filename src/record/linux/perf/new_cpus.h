/**
 * @file Follows the program to CPUs that have no events yet.
 *
 * Events are opened only for the CPUs that the program is allowed at the start. The kernel tells no
 * one when that changes, so while there are other CPUs, each round asks for threads' affinity. What
 * a thread did elsewhere until then left no records: /proc makes up for its forks, execs and
 * mappings, and the time counts as a loss.
 */
#pragma once
#include "base/map.h"
#include "record/observe/observation.h"
#include "result/result.h"

struct hw_perf;

/** Starts zeroed, but for `began_at`. */
struct hw_new_cpus {
	uint64_t began_at, checked_at, unseen_ns;
	size_t next;	      ///< Where the last round stopped among the threads.
	uint32_t missing_tid; ///< It was gone in the last round, with no record of its exit.
	struct hw_map program_by_pid; ///< A hash of its binary's path.
	int failure;		      ///< The errno with which following was given up.
};

/** Takes a sorted batch, which the perf engine's watch has seen, and may add to it. */
void hw_new_cpus_follow(struct hw_new_cpus *self, struct hw_perf *perf, struct hw_batch *batch);
void hw_new_cpus_note_end(const struct hw_new_cpus *self, struct hw_result *result);
void hw_new_cpus_deinit(struct hw_new_cpus *self);
