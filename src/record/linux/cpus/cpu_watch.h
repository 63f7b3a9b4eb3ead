/**
 * @file Watches what the program may have of the machine: the CPUs that its working threads are
 * allowed, how idle those are, and the quota of its control group.
 *
 * Launchers such as taskset and systemd-run change these after the start, and then do no work. So
 * each counts by the CPU time that was used under it.
 */
#pragma once
#include "base/map.h"
#include "record/linux/cpus/cpu_set.h"
#include "record/linux/cpus/quota.h"
#include "record/observe/observation.h"
#include "result/result.h"

struct hw_watched_cpu {
	uint64_t allowed_ns;		  ///< CPU time used by threads that could have run there.
	uint64_t idle_ticks, total_ticks; ///< At the last look.
};

struct hw_used_quota {
	struct hw_quota quota; ///< Its throttling is that within the run.
	uint64_t cpu_ns;
};

struct hw_cpu_watch {
	struct hw_cpus at_start;
	HW_VEC(struct hw_watched_cpu) cpus;
	struct hw_map cpu_us_by_tid; ///< At its last reading, modulo 2^31.
	bool counts_idle;
	uint64_t looked_at, between_looks_ns;

	uint32_t busiest_pid; ///< Since the last look, by the largest step of a thread.
	uint64_t busiest_ns, used_ns;
	char *membership; ///< That `group` was found from.
	struct hw_cpu_group group;
	struct hw_quota quota; ///< At the last look.
	HW_VEC(struct hw_used_quota) quotas;
};

/** Takes the first look, at `pid`, or with 0 at hotwait itself. */
void hw_cpu_watch_init(struct hw_cpu_watch *watch, uint32_t pid, bool counts_idle);
/** Takes in the batch's readings. Now and then it looks again, and adds notes to the batch. */
void hw_cpu_watch_follow(struct hw_cpu_watch *watch, bool is_last, struct hw_batch *batch);
/** Stores the CPUs and the quota, as far as they are known by now. */
void hw_cpu_watch_note(const struct hw_cpu_watch *watch, struct hw_result *result);
/** It accepts a zeroed watch. */
void hw_cpu_watch_deinit(struct hw_cpu_watch *watch);
