#include "record/linux/free_memory.h"

#include "base/memory.h"
#include "base/os/file.h"
#include "record/linux/proc.h"
#include "record/memory_limits.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TEXT_SIZE = 8192 };

/** What the two versions of cgroups call things. Labels start a line. */
struct dialect {
	const char *membership, *root;
	const char *limit, *swap_limit;
	const char *private_label, *shared_label;
	bool swap_limit_has_both;
};

static const struct dialect dialects[] = {
	{":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
	 "memory.memsw.limit_in_bytes", "\ntotal_rss ", "\ntotal_shmem ", true},
	{"\n0::", "/sys/fs/cgroup", "memory.max", "memory.swap.max", "\nanon ", "\nshmem ", false},
};

struct cgroup {
	const struct dialect *dialect; ///< NULL if there is no limit.
	size_t limit, swap_limit;
	char folder[PATH_MAX];
};

static struct cgroup tightest;

/** After a newline, so that the first line is like the others; only that, on failure. */
static const char *read_text(const char *folder, const char *name, char text[TEXT_SIZE])
{
	text[0] = '\n';
	hw_proc_read(text + 1, TEXT_SIZE - 1, "%s/%s", folder, name);
	return text;
}

static size_t number_after(const char *text, const char *label, size_t if_missing)
{
	const char *at = strstr(text, label);
	char *end;
	size_t number = at ? strtoull(at + strlen(label), &end, 10) : 0;
	return at && end > at + strlen(label) ? number : if_missing;
}

static size_t less(size_t amount, size_t taken)
{
	return amount - HW_MIN(amount, taken);
}

/** The kernel frees cached files before it kills, so those count as room. */
static size_t left_in(const struct cgroup *cgroup, size_t free_swap)
{
	enum { KERNELS_SHARE = 64 }; // For page tables and the like.
	if (!cgroup->dialect)
		return SIZE_MAX;
	char text[TEXT_SIZE];
	read_text(cgroup->folder, "memory.stat", text);
	return less(cgroup->limit - cgroup->limit / KERNELS_SHARE +
			    HW_MIN(cgroup->swap_limit, free_swap),
		    number_after(text, cgroup->dialect->private_label, 0) +
			    number_after(text, cgroup->dialect->shared_label, 0));
}

/** Every ancestor's limit applies too. A container may show only the root, which is its own. */
static void consider_with_ancestors(const struct dialect *dialect, const char *path)
{
	size_t machine = hw_physical_memory();
	struct cgroup cgroup = {.dialect = dialect};
	snprintf(cgroup.folder, sizeof(cgroup.folder), "%s%.*s", dialect->root,
		 (int)strcspn(path, "\n"), path);
	for (; strlen(cgroup.folder) >= strlen(dialect->root);
	     *strrchr(cgroup.folder, '/') = '\0') {
		char text[TEXT_SIZE];
		cgroup.limit =
			number_after(read_text(cgroup.folder, dialect->limit, text), "", SIZE_MAX);
		if (cgroup.limit >= machine)
			continue;
		cgroup.swap_limit =
			less(number_after(read_text(cgroup.folder, dialect->swap_limit, text), "",
					  SIZE_MAX),
			     dialect->swap_limit_has_both ? cgroup.limit : 0);
		if (left_in(&cgroup, 0) < left_in(&tightest, 0))
			tightest = cgroup;
	}
}

void hw_room_init(void)
{
	char text[TEXT_SIZE];
	read_text("/proc/self", "cgroup", text);
	for (size_t i = 0; i < HW_COUNT(dialects); i++) {
		const char *line = strstr(text, dialects[i].membership);
		if (line)
			consider_with_ancestors(&dialects[i],
						line + strlen(dialects[i].membership));
	}
}

static size_t left_to_share(void)
{
	char text[TEXT_SIZE];
	read_text("/proc", "meminfo", text);
	size_t swap = number_after(text, "\nSwapFree:", 0) << 10;
	size_t available = number_after(text, "\nMemAvailable:", 0) << 10;
	size_t in_cgroup = left_in(&tightest, swap);
	return available ? HW_MIN(available + swap, in_cgroup) : in_cgroup;
}

static size_t left_under(unsigned resource, size_t used)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY
		       ? less(limit.rlim_cur, used)
		       : SIZE_MAX;
}

struct hw_room hw_room_now(void)
{
	char text[TEXT_SIZE];
	read_text("/proc/self", "status", text);
	size_t used = number_after(text, "\nVmData:", 0) << 10;
	size_t space = left_under(RLIMIT_AS, number_after(text, "\nVmSize:", 0) << 10);
	size_t data = left_under(RLIMIT_DATA, used), shared = left_to_share();
	size_t left = HW_MIN(HW_MIN(space, data), shared);
	return (struct hw_room){left, used,
				left == space  ? "raise `ulimit -v`"
				: left == data ? "raise `ulimit -d`"
				: tightest.dialect && left_in(&tightest, 0) <= left
					? "raise the container's memory limit"
					: "free some of the machine's memory"};
}

bool hw_room_admits(size_t size)
{
	enum { MARGIN = 1 << 20, SHARE_UNCHECKED = 32, MOST_UNCHECKED = 256 << 20 };
	static _Thread_local size_t unchecked; // What this thread may take before it looks again.
	if (size <= unchecked) {
		unchecked -= size;
		return true;
	}
	int saved_errno = errno;
	size_t left = less(left_to_share(), size);
	errno = saved_errno;
	unchecked = HW_MIN(left / SHARE_UNCHECKED, MOST_UNCHECKED);
	return left >= MARGIN;
}

struct hw_memory_guard hw_system_memory_guard(void (*last_resort)(void))
{
	hw_room_init();
	return (struct hw_memory_guard){last_resort, hw_room_admits};
}

void hw_room_yield_to_program(void)
{
	// The end of a container's first process would end the program too.
	if (!tightest.dialect || getpid() == 1)
		return;
	hw_cleanup(hw_closep) int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	if (fd >= 0)
		hw_write_all(fd, "1000", strlen("1000"));
}
