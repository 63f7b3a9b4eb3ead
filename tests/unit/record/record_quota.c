/** @file Quotas, from the files of both versions of control groups as systems lay them out. */
#include "base/clock.h"
#include "record/linux/cpus/quota.h"
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static char top[32];

static int make_top(void **state)
{
	snprintf(top, sizeof(top), "/tmp/hotwait-quota-XXXXXX");
	return !mkdtemp(top);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
	return remove(path);
}

static int remove_top(void **state)
{
	return nftw(top, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void put(const char *name, const char *text)
{
	HW_AUTO_FREE char *path = hw_format("%s/%s", top, name);
	for (char *slash = path + strlen(top); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	FILE *file = fopen(path, "w");
	assert_non_null(file);
	fputs(text, file);
	fclose(file);
}

/** `root` is the part of each hierarchy that is mounted. */
static void assert_quota(const char *membership, const char *root, uint64_t ms_per_second,
			 uint64_t throttled_ms)
{
	HW_AUTO_FREE char *mounts =
		hw_format("22 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"
			  "31 22 0:27 %s %s/v2 rw,nosuid shared:9 - cgroup2 cgroup2 rw,nsdelegate\n"
			  "32 22 0:28 %s %s/v1 rw,nosuid master:4 - cgroup cgroup rw,cpu,cpuacct\n"
			  "33 22 0:29 %s %s/cpuset rw,nosuid - cgroup cgroup rw,cpuset\n"
			  " - cgroup2 \n - cgroup cpu\n",
			  root, top, root, top, root, top);
	struct hw_cpu_group group;
	hw_cpu_group_find(membership, mounts, &group);
	struct hw_quota quota = hw_cpu_group_quota(&group);
	assert_int_equal(quota.ns_per_second, ms_per_second * HW_MS);
	assert_int_equal(quota.throttled_ns, throttled_ms * HW_MS);
}

static void version_2(void **state)
{
	put("cpu.max", "1000 100000\n"); // Above the mount, and so no ancestor.
	put("v2/pod/cpu.max", "150000 100000\n");
	put("v2/pod/cpu.stat",
	    "usage_usec 812000\nuser_usec 800000\nsystem_usec 12000\n"
	    "nr_periods 17\nnr_throttled 16\nthrottled_usec 7000\nnr_bursts 0\n");
	put("v2/pod/free/cpu.max", "max 100000\n");
	put("v2/pod/loose/cpu.max", "400000 100000\n");
	put("v2/pod/tight/cpu.max", "25000 50000\n");
	put("v2/pod/tight/cpu.stat", "usage_usec 1\nthrottled_usec 2000\n");
	assert_quota("0::/\n", "/", 0, 0);
	assert_quota("0::/pod/free\n", "/", 1500, 7);
	assert_quota("0::/pod/loose\n", "/", 1500, 7);
	assert_quota("0::/pod/tight\n", "/", 500, 9);
	assert_quota("0::/../v2/pod\n", "/", 0, 0); // Outside our namespace.
}

static void version_1_beside_version_2(void **state)
{
	put("v2/job/cpu.max", "1000 100000\n");
	put("v1/cpu.cfs_quota_us", "-1\n");
	put("v1/cpu.cfs_period_us", "100000\n");
	put("v1/job/cpu.cfs_quota_us", "50000\n");
	put("v1/job/cpu.cfs_period_us", "100000\n");
	put("v1/job/cpu.stat", "nr_periods 17\nnr_throttled 16\nthrottled_time 8000000\n");
	assert_quota("5:cpuset:/\n4:cpu,cpuacct:/job\n0::/job\n", "/", 500, 8);
	assert_quota("5:cpuset:/job\n4:cpu,cpuacct:/\n0::/job\n", "/", 0, 0);
}

static void a_container_has_only_its_own_group_mounted(void **state)
{
	put("v1/cpu.cfs_quota_us", "200000\n");
	put("v1/cpu.cfs_period_us", "100000\n");
	put("v2/cpu.max", "300000 100000\n");
	assert_quota("4:cpu,cpuacct:/docker/ab\n", "/docker/ab", 2000, 0);
	assert_quota("4:cpu,cpuacct:/docker/abc\n", "/docker/ab", 0, 0);
	assert_quota("0::/\n", "/", 3000, 0);
}

static void nonsense_is_no_quota(void **state)
{
	put("v2/cpu.max", "50000 0\n");
	assert_quota("0::/\n", "/", 0, 0);
	assert_quota("", "/", 0, 0);
	assert_quota("cpu\n:\n0::x", "/", 0, 0);
}

#define quota_test(test) cmocka_unit_test_setup_teardown(test, make_top, remove_top)

int main(void)
{
	const struct CMUnitTest tests[] = {
		quota_test(version_2),
		quota_test(version_1_beside_version_2),
		quota_test(a_container_has_only_its_own_group_mounted),
		quota_test(nonsense_is_no_quota),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
