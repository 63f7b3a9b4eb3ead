#include "record/linux/timer/proc_poller_thread.h"

#include "base/clock.h"
#include "record/linux/blocked.h"
#include "record/linux/proc.h"
#include "wire/linux/timer.h"

#include <stdio.h>

void hw_poller_rename(struct hw_polled_thread *thread, const char *name, uint64_t time,
		      struct hw_batch *batch)
{
	size_t length = strnlen(name, sizeof(thread->name) - 1);
	if (strlen(thread->name) == length && memcmp(thread->name, name, length) == 0)
		return;
	snprintf(thread->name, sizeof(thread->name), "%.*s", (int)length, name);
	hw_batch_add(batch, HW_SAW_RENAME, time, thread->pid, thread->tid)->name =
		hw_arena_strdup(&batch->arena, thread->name);
}

void hw_poller_close_wait(struct hw_polled_thread *thread, struct hw_batch *batch)
{
	if (!thread->still_at)
		return;
	thread->last.time = thread->still_at;
	thread->still_at = 0;
	hw_vec_push(&batch->seen, thread->last);
}

static bool is_unchanged(const struct hw_observation *a, const struct hw_observation *b)
{
	return a->reading.cpu_ns == b->reading.cpu_ns && a->reading.runs == b->reading.runs;
}

/** The letter for its state, or 0 if it is gone. */
static char read_status(char status[static HW_STATUS_SIZE], uint32_t pid, uint32_t tid)
{
	hw_proc_read(status, HW_STATUS_SIZE, "/proc/%u/task/%u/status", pid, tid);
	const char *line = strstr(status, "\nState:\t");
	const char *state = line ? line + strlen("\nState:\t") : "";
	return *state == 'Z' || *state == 'X' ? '\0' : *state;
}

static void consider(struct hw_poller *poller, struct hw_polled_thread *finder,
		     struct hw_newcomer found)
{
	struct hw_observation totals;
	char status[HW_STATUS_SIZE];
	if (hw_poller_find(poller, found.tid) || !read_status(status, found.pid, found.tid))
		return;
	// It may be gone by the time that its events are read.
	hw_inner_ids_meet(&hw_linux_channel(poller->reader)->inner_ids,
			  (struct hw_outer_ids){found.pid, found.tid}, status);
	// Until it has run, it has had no chance to announce itself.
	if (!hw_proc_reading(found.pid, found.tid, &totals)) {
		finder->awaits_offspring = true;
		return;
	}
	found.born_at = totals.time - totals.reading.cpu_ns - totals.reading.delay_ns;
	hw_vec_push(&poller->newcomers, found);
}

static void find_children(struct hw_poller *poller, struct hw_polled_thread *thread)
{
	HW_AUTO_FREE hw_ids pids = {0};
	hw_proc_list_children(thread->pid, thread->tid, &pids);
	hw_vec_each(pid, &pids)
		consider(poller, thread, (struct hw_newcomer){*pid, *pid, thread->tid, 0});
}

static void find_threads(struct hw_poller *poller, struct hw_polled_thread *finder, uint64_t count)
{
	uint32_t pid = finder->pid;
	size_t known = !hw_poller_find(poller, pid); // A main thread that has exited still counts.
	hw_vec_each(thread, &poller->threads)
		known += thread->pid == pid && (!thread->is_gone || thread->tid == pid);
	hw_vec_each(listed, &poller->newcomers)
		known += listed->pid == pid;
	if (known >= count)
		return;
	HW_AUTO_FREE hw_ids tids = {0};
	hw_proc_list_threads(pid, &tids);
	hw_vec_each(tid, &tids)
		consider(poller, finder, (struct hw_newcomer){pid, *tid, 0, 0});
}

static void check_name(struct hw_polled_thread *thread, const char *status, struct hw_batch *batch)
{
	const char *shown = status + strlen("Name:\t");
	size_t length = strlen(thread->name);
	if (strncmp(shown, thread->name, length) == 0 && shown[length] == '\n')
		return;
	char name[sizeof(thread->name) + 1]; // The status has it with escapes.
	if (!hw_proc_read(name, sizeof(name), "/proc/%u/task/%u/comm", thread->pid, thread->tid) ||
	    !*name)
		return;
	name[strlen(name) - 1] = '\0';
	hw_poller_rename(thread, name, thread->alive_at, batch);
}

/** Returns whether it stayed in its wait throughout; if not, its stack may be torn. */
static bool catch_wait(struct hw_poller *poller, const struct hw_polled_thread *thread,
		       const struct hw_observation *before, struct hw_batch *batch)
{
	size_t count = batch->seen.count;
	hw_watch_catch(poller->watch, thread->pid, thread->tid, thread->alive_at, batch);
	struct hw_observation after;
	if (hw_proc_reading(thread->pid, thread->tid, &after) && is_unchanged(before, &after))
		return true;
	batch->seen.count = count;
	return false;
}

void hw_poller_look(struct hw_poller *poller, struct hw_polled_thread *thread,
		    struct hw_batch *batch)
{
	uint64_t now = hw_now_ns();
	struct hw_observation seen;
	bool has_totals = hw_proc_reading(thread->pid, thread->tid, &seen);
	if (has_totals && !thread->awaits_offspring &&
	    thread->last.reading.kind == HW_READ_BLOCKED && is_unchanged(&seen, &thread->last)) {
		thread->still_at = thread->alive_at = now;
		return;
	}
	hw_poller_close_wait(thread, batch);
	char status[HW_STATUS_SIZE], state = read_status(status, thread->pid, thread->tid);
	if (!state) {
		thread->is_gone = true;
		// It may have hidden a successor from the count of its process's threads.
		struct hw_polled_thread *leader = hw_poller_find(poller, thread->pid);
		if (leader && !thread->is_leaving)
			leader->awaits_offspring = true;
		return;
	}
	if (has_totals) {
		bool is_blocked = state != 'R' && catch_wait(poller, thread, &seen, batch);
		seen.reading.kind = is_blocked ? HW_READ_BLOCKED : HW_READ_RUNNABLE;
		seen.reading.waits =
			(uint32_t)hw_status_number(status, "\nvoluntary_ctxt_switches:");
		if (seen.reading.waits != thread->last.reading.waits)
			hw_blocked_count_faults(&thread->faults, thread->pid, thread->tid, batch);
		thread->last = seen;
		if (is_blocked || state == 'R')
			hw_vec_push(&batch->seen, seen);
	}
	thread->alive_at = HW_MAX(thread->alive_at, now);
	check_name(thread, status, batch);
	thread->awaits_offspring = false;
	find_children(poller, thread);
	find_threads(poller, thread, hw_status_number(status, "\nThreads:"));
	hw_poller_maps_check(&poller->maps, thread->pid, thread->tid, status, batch);
}
