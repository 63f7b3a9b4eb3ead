/** @file Reads the CPU quota of a control group, in either version (cgroups(7)). */
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct hw_cpu_group {
	char folder[PATH_MAX]; ///< "" if the group cannot be seen from here.
	size_t root_length;    ///< Of the folder's start, where the hierarchy is mounted.
	bool is_version_1;
};

struct hw_quota {
	uint64_t ns_per_second; ///< Of CPU time; 0 if there is no quota.
	uint64_t owner;		///< The inode of the group that has it.
	uint64_t throttled_ns;	///< So far, and summed over CPUs.
};

/** `membership` is a process's /proc/PID/cgroup, and `mounts` our own mountinfo. */
void hw_cpu_group_find(const char *membership, const char *mounts, struct hw_cpu_group *ret);
/** The tightest of the group's and its ancestors', with the throttling by all of them. */
struct hw_quota hw_cpu_group_quota(const struct hw_cpu_group *group);
