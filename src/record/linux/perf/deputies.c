#include "record/linux/perf/deputies.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "record/linux/proc.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

/** Longer than the collector's longest round. With a turn, it is well within what a ring holds. */
#define LATE_NS (20 * HW_MS)
#define TURN_NS (6 * HW_MS)
/** The least that the kernel allows. */
#define SLICE_NS (100 * HW_US)

enum {
	/** The job needs under 1% of each busy CPU. One deputy to so many threads gets 6% of it. */
	RIVALS_EACH = 16,
	/** They count against the same limit as the program's threads. */
	SHARE_OF_THREAD_LIMIT = 256,
	STACK_SIZE = 64 << 10,
};

/**
 * Since Linux 6.12, a thread that asks for short slices runs soon after it wakes, and not after
 * all its rivals. Its share stays the same. Older kernels ignore this, and mostly do so anyway.
 */
static void ask_for_short_slices(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime_ns, deadline_ns, period_ns;
	} attr = {0};
	if (syscall(SYS_sched_getattr, 0, &attr, sizeof(attr), 0) < 0 || attr.policy != SCHED_OTHER)
		return;
	attr.runtime_ns = SLICE_NS;
	syscall(SYS_sched_setattr, 0, &attr, 0);
}

static void *serve(void *context);

static void hire_for(struct hw_deputies *all, uint32_t rivals)
{
	uint32_t wanted = HW_MIN(1 + rivals / RIVALS_EACH, all->most);
	for (uint32_t number = all->count; number < wanted; number = all->count) {
		if (!atomic_compare_exchange_strong(&all->count, &number, number + 1))
			continue;
		struct hw_deputy *deputy = &all->each[number];
		deputy->all = all;
		pthread_attr_t attr;
		pthread_attr_init(&attr);
		pthread_attr_setstacksize(&attr, STACK_SIZE);
		deputy->has_started = pthread_create(&deputy->thread, &attr, serve, deputy) == 0;
		pthread_attr_destroy(&attr);
	}
}

/** These return false once the deputies are dismissed. */
static bool await_alarm(const struct hw_deputies *all)
{
	struct pollfd fds[] = {{all->dismissal_fd, POLLIN, 0}, {all->alarm_fd, POLLIN, 0}};
	return TEMP_FAILURE_RETRY(poll(fds, HW_COUNT(fds), -1)) > 0 && !fds[0].revents;
}

static bool await_turn(const struct hw_deputies *all, uint32_t number)
{
	uint64_t round_ns = all->count * TURN_NS;
	uint64_t left_ns = round_ns - (hw_now_ns() - number * TURN_NS) % round_ns;
	return ppoll(&(struct pollfd){all->dismissal_fd, POLLIN, 0}, 1,
		     &(struct timespec){.tv_nsec = (long)left_ns}, NULL) <= 0;
}

static void *serve(void *context)
{
	struct hw_deputy *self = context;
	struct hw_deputies *all = self->all;
	uint32_t number = (uint32_t)(self - all->each);
	ask_for_short_slices();
	while (await_alarm(all) && await_turn(all, number)) {
		all->job(all->context, number);
		// The rivals may be too new for the collector to know, or be another program's.
		if (number + 1 == all->count && all->count < all->most)
			hire_for(all, hw_proc_runnable_threads());
	}
	return NULL;
}

/** It shares its creator's thread-local storage, so it calls nothing of libc that keeps state. */
static int serve_from_outside(void *context)
{
	struct hw_deputies *all = context;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != all->recorder)
		return 0;
	setsid();
	prctl(PR_SET_NAME, "ring-deputy");
	ask_for_short_slices();
	for (;;) {
		syscall(SYS_ppoll, &(struct pollfd){all->alarm_fd, POLLIN, 0}, 1, NULL, NULL, 0);
		all->job(all->context, HW_OUTSIDER);
		syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = TURN_NS / 2}, NULL);
	}
}

static void hire_outsider(struct hw_deputies *all)
{
	char text[4];
	hw_proc_read(text, sizeof(text), "/proc/sys/kernel/sched_autogroup_enabled");
	if (*text != '1')
		return;
	all->recorder = getpid();
	all->outsiders_stack = hw_realloc(NULL, STACK_SIZE, 1);
	// With no exit signal, it is no child to waitid, and so does not keep a recording open.
	all->outsider = clone(serve_from_outside, all->outsiders_stack + STACK_SIZE,
			      CLONE_VM | CLONE_FILES | CLONE_FS, all);
}

/** The lowest `pids.max` of our cgroup and its ancestors, in one version of cgroups. */
static uint64_t task_limit_in(const char *root, const char *membership)
{
	char text[4096], limit[32];
	hw_proc_read(text, sizeof(text), "/proc/self/cgroup");
	char *path = strstr(text, membership);
	uint64_t lowest = UINT64_MAX;
	if (!path)
		return lowest;
	path += strlen(membership);
	for (char *end = path + strcspn(path, "\n"); end; end = strrchr(path, '/')) {
		*end = '\0';
		if (hw_proc_read(limit, sizeof(limit), "%s%s/pids.max", root, path) &&
		    isdigit((unsigned char)*limit))
			lowest = HW_MIN(lowest, strtoull(limit, NULL, 10));
	}
	return lowest;
}

static uint64_t thread_limit(void)
{
	struct rlimit own = {0};
	getrlimit(RLIMIT_NPROC, &own);
	uint64_t unified = task_limit_in("/sys/fs/cgroup", "0::"),
		 separate = task_limit_in("/sys/fs/cgroup/pids", ":pids:");
	return HW_MIN(own.rlim_cur, HW_MIN(unified, separate));
}

void hw_deputies_init(struct hw_deputies *deputies, hw_deputy_job *job, void *context,
		      bool wants_outsider)
{
	*deputies = (struct hw_deputies){.job = job,
					 .context = context,
					 .alarm_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC),
					 .dismissal_fd = eventfd(0, EFD_CLOEXEC)};
	uint64_t share = thread_limit() / SHARE_OF_THREAD_LIMIT;
	if (deputies->alarm_fd >= 0 && deputies->dismissal_fd >= 0)
		deputies->most = (uint32_t)HW_MIN(share, HW_MOST_DEPUTIES);
	hw_deputies_relieve(deputies, 0);
	if (deputies->most && wants_outsider)
		hire_outsider(deputies);
}

void hw_deputies_relieve(struct hw_deputies *deputies, uint32_t thread_count)
{
	// The alarm stays readable from when it rings until it is set again.
	timerfd_settime(deputies->alarm_fd, 0, &(struct itimerspec){.it_value.tv_nsec = LATE_NS},
			NULL);
	// Idle threads can all wake at once, and then it is too late to start many deputies.
	hire_for(deputies, thread_count);
}

void hw_deputies_deinit(struct hw_deputies *deputies)
{
	if (!deputies->job)
		return;
	if (deputies->outsider > 0 && kill(deputies->outsider, SIGKILL) == 0)
		waitpid(deputies->outsider, NULL, (int)__WCLONE);
	free(deputies->outsiders_stack);
	eventfd_write(deputies->dismissal_fd, 1);
	// A deputy hires only higher numbers than its own, so each entry is settled when we get to
	// it.
	for (uint32_t number = 0; number < deputies->count; number++)
		if (deputies->each[number].has_started)
			pthread_join(deputies->each[number].thread, NULL);
	hw_closep(&deputies->alarm_fd);
	hw_closep(&deputies->dismissal_fd);
	deputies->job = NULL;
}
