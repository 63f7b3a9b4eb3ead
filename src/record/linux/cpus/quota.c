#include "record/linux/cpus/quota.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"

#include <stdio.h>
#include <sys/stat.h>

/** Whether a list such as "rw,cpu,cpuacct" has the CPU controller. */
static bool lists_cpu(const char *list)
{
	HW_AUTO_FREE char *fenced = hw_format(",%s,", list);
	return strstr(fenced, ",cpu,");
}

/** Lines are "ID:CONTROLLERS:PATH". A controller that version 1 has is missing from version 2. */
static const char *find_path(char *membership, bool *ret_is_version_1)
{
	const char *unified = NULL;
	for (char *line; (line = strsep(&membership, "\n"));) {
		strsep(&line, ":");
		const char *controllers = strsep(&line, ":");
		if (line && (*ret_is_version_1 = lists_cpu(controllers)))
			return line;
		if (line && !*controllers)
			unified = line;
	}
	return unified;
}

/** A container may have only its own part of the hierarchy mounted, which `root` names. */
static const char *path_below(const char *root, const char *path)
{
	size_t length = hw_equal(root, "/") ? 0 : strlen(root);
	if (strncmp(path, root, length) != 0 || (path[length] && path[length] != '/') ||
	    hw_starts_with(path + length, "/../") || hw_equal(path + length, "/.."))
		return NULL;
	return hw_equal(path + length, "/") ? "" : path + length;
}

void hw_cpu_group_find(const char *membership, const char *mounts, struct hw_cpu_group *ret)
{
	*ret = (struct hw_cpu_group){0};
	HW_AUTO_FREE char *groups = hw_strdup(membership);
	HW_AUTO_FREE char *lines = hw_strdup(mounts);
	const char *path = find_path(groups, &ret->is_version_1);
	// "ID PARENT DEVICE ROOT FOLDER OPTIONS... - TYPE SOURCE OPTIONS". A later one hides
	// others.
	for (char *rest = lines, *line; path && (line = strsep(&rest, "\n"));) {
		const char *type = strstr(line, ret->is_version_1 ? " - cgroup " : " - cgroup2 ");
		if (!type || (ret->is_version_1 && !lists_cpu(strrchr(type, ' ') + 1)))
			continue;
		for (int field = 0; field < 3; field++)
			strsep(&line, " ");
		const char *root = strsep(&line, " "), *folder = strsep(&line, " ");
		const char *below = folder && *folder == '/' ? path_below(root, path) : NULL;
		if (!below)
			continue;
		snprintf(ret->folder, sizeof(ret->folder), "%s%s", folder, below);
		ret->root_length = strlen(folder);
	}
}

/** A group without a quota says "-1" or "max". */
static uint64_t read_ns_per_second(const char *folder, bool is_version_1)
{
	char text[64], *rest;
	hw_proc_read(text, sizeof(text), "%s/%s", folder,
		     is_version_1 ? "cpu.cfs_quota_us" : "cpu.max");
	long long quota = strtoll(text, &rest, 10);
	if (quota <= 0)
		return 0;
	if (is_version_1)
		hw_proc_read(text, sizeof(text), "%s/cpu.cfs_period_us", folder);
	long long period = strtoll(is_version_1 ? text : rest, NULL, 10);
	double cores = period > 0 ? (double)quota / (double)period : 0;
	return (uint64_t)(HW_MIN(cores, UINT16_MAX) * (double)HW_SECOND);
}

static uint64_t read_throttled_ns(const char *folder, bool is_version_1)
{
	char text[1024];
	const char *label = is_version_1 ? "\nthrottled_time " : "\nthrottled_usec ";
	hw_proc_read(text, sizeof(text), "%s/cpu.stat", folder);
	const char *at = strstr(text, label);
	return at ? strtoull(at + strlen(label), NULL, 10) * (is_version_1 ? 1 : HW_US) : 0;
}

struct hw_quota hw_cpu_group_quota(const struct hw_cpu_group *group)
{
	struct hw_quota tightest = {0};
	HW_AUTO_FREE char *folder = hw_strdup(group->folder);
	for (; *folder && strlen(folder) >= group->root_length; *strrchr(folder, '/') = '\0') {
		uint64_t ns_per_second = read_ns_per_second(folder, group->is_version_1);
		if (!ns_per_second)
			continue;
		tightest.throttled_ns += read_throttled_ns(folder, group->is_version_1);
		if (tightest.ns_per_second && tightest.ns_per_second < ns_per_second)
			continue;
		struct stat status;
		tightest.ns_per_second = ns_per_second;
		tightest.owner = stat(folder, &status) == 0 ? status.st_ino : 0;
	}
	return tightest;
}
