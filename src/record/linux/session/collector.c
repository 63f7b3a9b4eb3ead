#include "record/linux/session/collector.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "base/progress.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/target.h"

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/** The mean. Each round differs, so that no periodic wait can hide between two. */
#define ROUND_NS (5 * HW_MS)
/** Each round takes a busy program's CPU, and finds nothing while no thread blocks. */
#define SLOW_ROUND_NS (12 * HW_MS)
#define SLOW_AFTER_NS (150 * HW_MS)
/** A record is stamped a moment before it can be seen in its ring. */
#define LATE_RECORD_NS (2 * HW_MS)
/** How long after its exit a descendant may take to become ours to reap. */
#define LAST_REAP_NS (200 * HW_MS)
/** A round that is later than this was held up: hotwait was stopped, or had no CPU. */
#define AWAY_NS (10 * HW_MS)
#define LINGER_NS (2 * HW_SECOND)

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
		seen.exit_status = (uint8_t)hw_exit_status_of(status);
		collector->reaped_late = seen.reaped_late = seen.time > collector->next_look_by;
		collector->ended_at = seen.time;
		if (info.si_pid == collector->forwarder->command) {
			collector->wait_status = status;
			collector->command_ended_at = seen.time;
			hw_progress_begin("waiting for the processes that the command left", 0);
		}
		// Last, since running out of memory must not lose the status.
		hw_vec_push(&batch->seen, seen);
	}
}

static void handle_signals(struct hw_collector *collector, struct hw_batch *batch)
{
	struct signalfd_siginfo info;
	while (read(collector->forwarder->signal_fd, &info, sizeof(info)) == sizeof(info)) {
		if (collector->attachment)
			hw_pause_control_stop_by(&collector->control, hw_now_ns());
		else if (!collector->command_ended_at)
			hw_forwarder_signal(collector->forwarder, &info,
					    hw_watch_is_alive(&collector->watch, info.ssi_pid));
		else if (info.ssi_signo != SIGCHLD)
			collector->told_to_stop = true;
		if (info.ssi_signo == SIGCHLD)
			reap(collector, batch);
	}
}

static bool is_over(struct hw_collector *collector)
{
	uint64_t stop_at = collector->control.stop_at;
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
	// A child that we inherited from a shell is none of the command's.
	if (now - collector->ended_at > LAST_REAP_NS &&
	    !hw_watch_has_living(&collector->watch, 0) &&
	    now - collector->watch.last_exit > LAST_REAP_NS)
		return true;
	if (!collector->told_to_stop && now - collector->command_ended_at < LINGER_NS)
		return false;
	collector->ended_at = now;
	return true;
}

/** The time from the program's last exit until hotwait came back is no part of the run. */
static void end_with_the_program(struct hw_collector *collector)
{
	const struct hw_watch *watch = &collector->watch;
	if (collector->childless && collector->reaped_late && watch->last_exit &&
	    !watch->missed_an_end && !hw_watch_has_living(watch, 0))
		collector->ended_at = HW_MIN(collector->ended_at, watch->last_exit);
}

static void stand_in(void *context, uint32_t deputy)
{
	struct hw_collector *collector = context;
	if (collector->source->rescue)
		collector->source->rescue(collector->source, deputy);
	// The runtime's timer sends no samples to a recorder that seems to be stopped. The outsider
	// runs on when hotwait is.
	if (deputy != HW_OUTSIDER)
		collector->reader->channel->drained_at =
			hw_channel_stamp(collector->reader->uses_cpu_clock);
}

void hw_collector_run(struct hw_collector *collector)
{
	struct hw_source *source = collector->source;
	HW_AUTO_VEC(struct pollfd) fds = {0};
	hw_vec_push(&fds, (struct pollfd){.fd = collector->forwarder->signal_fd, .events = POLLIN});
	hw_vec_push(&fds, (struct pollfd){.fd = collector->control.listener, .events = POLLIN});
	hw_vec_push(&fds, (struct pollfd){.fd = hw_linux_channel(collector->reader)->door,
					  .events = POLLIN});
	size_t alarms = 0;
	unsigned seed = 1;
	// The command has run since the origin, and we may have been stopped before this line.
	uint64_t moved_at = 0, looked_at = collector->control.origin;
	struct hw_deputies *deputies = &collector->deputies;
	hw_deputies_init(deputies, stand_in, collector, source->rescue != NULL);
	for (bool over = false; !over;) {
		for (; alarms < source->alarms.count; alarms++) // A source may add some.
			hw_vec_push(&fds, (struct pollfd){.fd = source->alarms.at[alarms],
							  .events = POLLIN});
		uint64_t now = hw_now_ns(),
			 deadline = hw_pause_control_deadline(&collector->control);
		bool is_quiet = source->sees_switches && collector->watch.last_news &&
				now > collector->watch.last_news + SLOW_AFTER_NS;
		uint64_t mean_ns = is_quiet ? SLOW_ROUND_NS : ROUND_NS;
		uint64_t round_ns = mean_ns / 2 + (uint64_t)rand_r(&seed) % mean_ns;
		round_ns = HW_MIN(round_ns, deadline - HW_MIN(deadline, now));
		// Not libc's, which a preloaded library such as faketime's may slow down.
		syscall(SYS_ppoll, fds.at, fds.count, &(struct timespec){.tv_nsec = (long)round_ns},
			NULL, 0);
		if (fds.at[2].revents)
			hw_door_answer(hw_linux_channel(collector->reader)->door,
				       hw_linux_channel(collector->reader)->fd);
		collector->next_look_by = looked_at + round_ns + AWAY_NS;
		looked_at = HW_MIN(hw_now_ns(), now + round_ns);
		collector->watch.is_behind = hw_now_ns() > collector->next_look_by;
		hw_deputies_relieve(deputies, (uint32_t)collector->watch.living);
		hw_vec_each(fd, &fds)
			// Its processes have ended, and it would spin us.
			if (fd->revents & POLLHUP)
				fd->fd = -1;

		struct hw_batch *batch = collector->first_batch ? hw_move(collector->first_batch)
								: hw_new(struct hw_batch);
		if (fds.at[0].revents)
			handle_signals(collector, batch);
		hw_channel_reader_update_clock(collector->reader);
		hw_pause_control_round(&collector->control, fds.at[1].revents, batch);
		over = is_over(collector);
		batch->complete_until = hw_now_ns() - LATE_RECORD_NS;
		source->gather(source, (struct hw_round){over, collector->childless}, batch);
		hw_pause_control_drop_stacks(&collector->control, batch);
		if (collector->attachment &&
		    hw_attachment_follow(collector->attachment, &collector->watch, batch))
			hw_pause_control_stop_by(&collector->control,
						 HW_MAX(collector->watch.last_exit, now));
		hw_cpu_watch_follow(&collector->cpus, over, batch);
		hw_find_main_threads(batch);
		hw_census_follow(&collector->census, batch);
		hw_avoid_busy_cpus(batch, &moved_at);
		hw_worker_submit(collector->worker, batch);
	}
	hw_deputies_deinit(deputies);
	end_with_the_program(collector);
}

void hw_collector_stop(struct hw_collector *collector)
{
	if (collector->reader) {
		collector->reader->channel->closed = true;
		hw_closep(&hw_linux_channel(collector->reader)->door);
	}
	hw_deputies_deinit(&collector->deputies); // They use the source.
	if (collector->source && collector->source->stop)
		collector->source->stop(collector->source);
}
