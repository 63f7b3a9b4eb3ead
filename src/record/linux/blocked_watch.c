#include "record/linux/blocked_watch.h"

#include "base/clock.h"
#include "record/linux/proc.h"

#include <errno.h>

/** For a thread that has not woken, a reading only shows time stolen from it. */
#define QUIET_READING_NS (40 * HW_MS)
/** The runtime sends each wait for the GIL, so one gets a look only if it may never end. */
#define USUAL_GIL_WAIT_NS (50 * HW_MS)

static struct hw_watched *watched(struct hw_watch *watch, const struct hw_observation *seen)
{
	uint32_t *index = hw_map_at(&watch->by_tid, seen->tid);
	if (*index == HW_NONE) {
		*index = (uint32_t)watch->threads.count;
		hw_vec_push(&watch->threads, (struct hw_watched){.tid = seen->tid, .alive = true});
	}
	watch->threads.at[*index].pid = seen->pid;
	return &watch->threads.at[*index];
}

/** The kernel ends a thread's events when it calls exec on a set-user-ID program. */
static bool has_escaped(const struct hw_observation *seen)
{
	struct hw_proc_status status;
	return seen->tid == seen->pid && hw_proc_status(seen->pid, &status) && !status.exiting;
}

static bool takes_turns_at_gil(const struct hw_watched *thread, uint64_t time)
{
	return thread->gil_wait_at && time < thread->gil_wait_at + USUAL_GIL_WAIT_NS;
}

static void follow(struct hw_watch *watch, struct hw_observation *seen)
{
	if (seen->kind != HW_SAW_SWITCH && seen->kind != HW_SAW_FORK && seen->kind != HW_SAW_EXEC &&
	    seen->kind != HW_SAW_EXIT && seen->kind != HW_SAW_SAMPLE)
		return;
	if (seen->kind == HW_SAW_EXEC) // It may have taken over the main thread's id.
		hw_vec_each(thread, &watch->threads)
			thread->alive &= thread->pid != seen->pid;
	struct hw_watched *thread = watched(watch, seen);
	if (seen->time < thread->since)
		return;
	thread->since = seen->time;
	thread->ran = true;
	thread->woke |=
		seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_IN && thread->blocked;
	thread->blocked = seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_BLOCKED;
	if ((thread->blocked && !takes_turns_at_gil(thread, seen->time)) ||
	    seen->kind == HW_SAW_FORK || seen->kind == HW_SAW_EXEC)
		watch->last_news = seen->time;
	thread->caught = false;
	if (seen->kind == HW_SAW_FORK || seen->kind == HW_SAW_EXEC) {
		thread->alive = true;
		thread->has_vanished = false;
	}
	if (seen->kind == HW_SAW_EXIT) {
		thread->alive = false;
		watch->last_exit = HW_MAX(watch->last_exit, seen->time);
		seen->why_escaped = has_escaped(seen) ? hw_why_hidden(seen->pid) : NULL;
		watch->missed_an_end |= seen->why_escaped != NULL;
	}
}

static void forget_ended(struct hw_watch *watch)
{
	watch->living = 0;
	hw_vec_each(thread, &watch->threads)
		watch->living += thread->alive;
	if (watch->threads.count < 2 * watch->living + 64)
		return;
	hw_map_deinit(&watch->by_tid);
	size_t kept = 0;
	hw_vec_each(thread, &watch->threads) {
		if (thread->alive) {
			*hw_map_at(&watch->by_tid, thread->tid) = (uint32_t)kept;
			watch->threads.at[kept++] = *thread;
		}
	}
	watch->threads.count = kept;
}

/** It counts as having ended when it was last seen. */
static void add_lost_exit(struct hw_watch *watch, struct hw_watched *thread, struct hw_batch *batch)
{
	thread->alive = false;
	watch->missed_an_end = true;
	hw_batch_add(batch, HW_SAW_EXIT, thread->since, thread->pid, thread->tid);
}

/** Exits and mappings may be among the lost records. */
static void make_up_for_loss(struct hw_watch *watch, struct hw_batch *batch)
{
	hw_vec_each(thread, &watch->threads) {
		char text[8];
		if (!thread->alive)
			continue;
		thread->has_vanished = !hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/comm",
						     thread->pid, thread->tid) &&
				       (errno == ENOENT || errno == ESRCH);
		if (!thread->has_vanished && thread->tid == thread->pid)
			hw_proc_take_mappings(thread->pid, batch);
	}
}

void hw_watch_follow(struct hw_watch *watch, struct hw_batch *batch)
{
	forget_ended(watch);
	bool lost = false;
	hw_vec_each(seen, &batch->seen) {
		lost |= seen->kind == HW_SAW_LOSS && !seen->loss.is_of_samples;
		follow(watch, seen);
	}
	// A batch after it vanished, since its exit may just have been still in a ring.
	hw_vec_each(thread, &watch->threads)
		if (thread->alive && thread->has_vanished)
			add_lost_exit(watch, thread, batch);
	if (lost)
		make_up_for_loss(watch, batch);
}

void hw_watch_follow_gil(struct hw_watch *watch, const struct hw_batch *batch)
{
	hw_vec_each(seen, &batch->seen) {
		if (seen->kind != HW_SAW_ANNOTATIONS || !seen->annotations->has_syncs)
			continue;
		uint32_t index = hw_map_get(&watch->by_tid, seen->tid);
		if (index == HW_NONE)
			continue;
		struct hw_watched *thread = &watch->threads.at[index];
		thread->awaits_gil = seen->annotations->awaits_gil;
		if (seen->annotations->has_gil_waits) {
			thread->gil_wait_at = seen->time;
			watch->has_gil = true;
		}
	}
}

void hw_watch_end_all(struct hw_watch *watch, struct hw_batch *batch)
{
	hw_vec_each(thread, &watch->threads)
		if (thread->alive)
			add_lost_exit(watch, thread, batch);
}

void hw_watch_catch(struct hw_watch *watch, uint32_t pid, uint32_t tid, uint64_t blocked_at,
		    struct hw_batch *batch)
{
	if (hw_blocked_catch(pid, tid, blocked_at, batch) || *watch->refusal.why)
		return;
	struct hw_obstacle refusal = hw_why_no_look(pid, !watch->is_of_strangers);
	struct hw_proc_status status; // The files of a thread without memory become root's.
	if (hw_proc_thread_status(pid, tid, &status) && !status.exiting)
		watch->refusal = refusal;
}

/** Returns whether it did anything. */
static bool look_at(struct hw_watch *watch, struct hw_watched *thread, uint64_t now,
		    struct hw_batch *batch)
{
	bool is_due = !watch->is_behind && now - thread->read_at > QUIET_READING_NS;
	bool awaits_gil = thread->awaits_gil && takes_turns_at_gil(thread, now);
	bool catch = thread->blocked && !thread->caught && !awaits_gil;
	bool read = thread->ran && (thread->woke || catch || is_due);
	if (catch) {
		thread->caught = true;
		watch->last_news = HW_MAX(watch->last_news, thread->since);
		hw_watch_catch(watch, thread->pid, thread->tid, thread->since, batch);
	}
	if (thread->woke)
		hw_blocked_count_faults(&thread->faults, thread->pid, thread->tid, batch);
	if (read) {
		thread->ran = thread->woke = false;
		thread->read_at = now;
		hw_proc_take_reading(thread->pid, thread->tid, batch);
	}
	return catch || read;
}

void hw_watch_look(struct hw_watch *watch, struct hw_batch *batch)
{
	uint64_t start = hw_now_ns();
	for (size_t left = watch->threads.count; left > 0; left--) {
		watch->next = (watch->next + 1) % watch->threads.count;
		struct hw_watched *thread = &watch->threads.at[watch->next];
		if (thread->alive && look_at(watch, thread, start, batch) &&
		    hw_now_ns() - start > HW_LOOK_BUDGET_NS)
			return;
	}
}

void hw_watch_read_all(struct hw_watch *watch, struct hw_batch *batch)
{
	hw_vec_each(thread, &watch->threads)
		if (thread->alive)
			hw_proc_take_reading(thread->pid, thread->tid, batch);
}

bool hw_watch_is_alive(const struct hw_watch *watch, uint32_t tid)
{
	uint32_t index = hw_map_get(&watch->by_tid, tid);
	return index != HW_NONE && watch->threads.at[index].alive;
}

bool hw_watch_has_living(const struct hw_watch *watch, uint32_t pid)
{
	hw_vec_each(thread, &watch->threads)
		if (thread->alive && (!pid || thread->pid == pid))
			return true;
	return false;
}

void hw_watch_processes(const struct hw_watch *watch, hw_ids *ret)
{
	struct hw_map listed = {0};
	hw_vec_each(thread, &watch->threads)
		if (thread->alive && hw_map_number(&listed, thread->pid) == ret->count)
			hw_vec_push(ret, thread->pid);
	hw_map_deinit(&listed);
}

void hw_watch_deinit(struct hw_watch *watch)
{
	hw_vec_deinit(&watch->threads);
	hw_map_deinit(&watch->by_tid);
}
