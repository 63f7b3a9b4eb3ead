#include "record/collector.h"

#include "base/clock.h"
#include "base/progress.h"
#include "record/proc.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/** The mean. Each tick differs, so that no periodic wait can hide between two. */
#define TICK_NS (5 * HW_MS)
/** A record is stamped a moment before it can be seen in its ring. */
#define LATE_RECORD_NS (2 * HW_MS)
#define LINGER_NS (2 * HW_SECOND)

static sigset_t taken_signals(void)
{
	static const int numbers[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < HW_COUNT(numbers); i++)
		sigaddset(&set, numbers[i]);
	return set;
}

int hw_collector_take_signals(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	signal(SIGCHLD, SIG_DFL); // If it was ignored, children would vanish with their status.
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	sigset_t set = taken_signals();
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

void hw_collector_release_signals(int signal_fd)
{
	struct signalfd_siginfo stale;
	while (read(signal_fd, &stale, sizeof(stale)) > 0)
		;
	hw_closep(&signal_fd);
	sigset_t set = taken_signals();
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}

static uint64_t timeval_ns(struct timeval time)
{
	return (uint64_t)time.tv_sec * HW_SECOND + (uint64_t)time.tv_usec * HW_US;
}

static void reap(struct hw_collector *collector, struct hw_batch *batch)
{
	for (;;) {
		siginfo_t info = {0};
		collector->childless = waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0;
		if (!info.si_pid)
			return;
		uint32_t pid = (uint32_t)info.si_pid;
		struct hw_observation seen = {
			.time = hw_now_ns(), .kind = HW_SAW_REAPED, .pid = pid, .tid = pid};
		hw_proc_take_reading(pid, pid, batch); // A zombie still has its final totals.
		int status = 0;
		struct rusage usage = {0};
		wait4(info.si_pid, &status, 0, &usage);
		seen.reaped_cpu_ns = timeval_ns(usage.ru_utime) + timeval_ns(usage.ru_stime);
		hw_vec_push(&batch->seen, seen);
		collector->ended_at = seen.time;
		if (info.si_pid == collector->command) {
			collector->wait_status = status;
			collector->command_ended_at = seen.time;
			hw_progress_begin("waiting for the processes that the command left", 0);
		}
	}
}

static void handle_signals(struct hw_collector *collector, struct hw_batch *batch)
{
	struct signalfd_siginfo info;
	while (read(collector->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		// The terminal signals the whole group, and so does a program that signals its own.
		bool has_it_too = info.ssi_code == SI_KERNEL ||
				  hw_watch_is_alive(&collector->watch, info.ssi_pid);
		if (info.ssi_signo == SIGCHLD)
			reap(collector, batch);
		else if (collector->command_ended_at)
			collector->told_to_stop = true;
		else if (!has_it_too)
			kill(collector->command, (int)info.ssi_signo);
	}
}

static bool is_over(struct hw_collector *collector)
{
	uint64_t stop_at = collector->steering.stop_at;
	if (stop_at && stop_at <= hw_now_ns() &&
	    !(collector->childless && collector->ended_at < stop_at)) {
		collector->ended_at = stop_at;
		return true;
	}
	if (!collector->command_ended_at)
		return false;
	if (collector->childless)
		return true;
	uint64_t now = hw_now_ns();
	if (!collector->told_to_stop && now - collector->command_ended_at < LINGER_NS)
		return false;
	collector->ended_at = now;
	return true;
}

void hw_collector_run(struct hw_collector *collector)
{
	HW_AUTO_VEC(struct pollfd) fds = {0};
	hw_vec_push(&fds, (struct pollfd){.fd = collector->signal_fd, .events = POLLIN});
	hw_vec_push(&fds, (struct pollfd){.fd = collector->steering.listener, .events = POLLIN});
	hw_vec_each(ring, &collector->perf->rings)
		hw_vec_push(&fds, (struct pollfd){.fd = ring->fd, .events = POLLIN});
	unsigned seed = 1;
	for (bool over = false; !over;) {
		uint64_t now = hw_now_ns(), deadline = hw_steering_deadline(&collector->steering);
		uint64_t tick_ns = TICK_NS / 2 + (uint64_t)rand_r(&seed) % TICK_NS;
		tick_ns = HW_MIN(tick_ns, deadline - HW_MIN(deadline, now));
		ppoll(fds.at, fds.count, &(struct timespec){.tv_nsec = (long)tick_ns}, NULL);
		hw_vec_each(fd, &fds)
			if (fd->revents &
			    POLLHUP) // Its processes have ended, and it would spin us.
				fd->fd = -1;

		struct hw_batch *batch = hw_new(struct hw_batch);
		if (fds.at[0].revents)
			handle_signals(collector, batch);
		hw_inbox_update_clock(collector->inbox);
		hw_steering_tick(&collector->steering, fds.at[1].revents, batch);
		over = is_over(collector);
		batch->complete_until = hw_now_ns() - LATE_RECORD_NS;
		hw_perf_drain(collector->perf, batch);
		hw_steering_mark_paused(&collector->steering, batch);
		hw_observations_sort(batch->seen.at, batch->seen.count);
		hw_watch_follow(&collector->watch, batch);
		hw_watch_look(&collector->watch, batch);
		if (over)
			hw_watch_read_all(&collector->watch, batch);
		hw_inbox_drain(collector->inbox, &collector->watch, batch);
		hw_worker_submit(collector->worker, batch);
	}
}

int hw_collector_await(pid_t command, int signal_fd)
{
	for (;;) {
		int status = 0;
		pid_t ended = waitpid(-1, &status, WNOHANG);
		if (ended == command || ended < 0)
			return status;
		struct signalfd_siginfo info;
		if (!ended &&
		    poll(&(struct pollfd){.fd = signal_fd, .events = POLLIN}, 1, -1) > 0 &&
		    read(signal_fd, &info, sizeof(info)) == sizeof(info) &&
		    info.ssi_signo != SIGCHLD && info.ssi_code != SI_KERNEL &&
		    info.ssi_pid != (uint32_t)command)
			kill(command, (int)info.ssi_signo);
	}
}
