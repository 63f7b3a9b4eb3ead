#include "record/watch.h"

#include "base/clock.h"
#include "record/blocked.h"
#include "record/proc.h"

/** For a thread that has not woken, a reading only shows time stolen from it. */
#define QUIET_READING_NS (40 * HW_MS)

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
	if (thread->blocked || seen->kind == HW_SAW_FORK || seen->kind == HW_SAW_EXEC)
		watch->last_news = seen->time;
	thread->caught = false;
	if (seen->kind == HW_SAW_FORK || seen->kind == HW_SAW_EXEC)
		thread->alive = true;
	if (seen->kind == HW_SAW_EXIT) {
		thread->alive = false;
		watch->last_exit = seen->time;
		seen->escaped = has_escaped(seen);
	}
}

static void forget_ended(struct hw_watch *watch)
{
	size_t living = 0;
	hw_vec_each(thread, &watch->threads)
		living += thread->alive;
	if (watch->threads.count < 2 * living + 64)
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

void hw_watch_follow(struct hw_watch *watch, struct hw_batch *batch)
{
	forget_ended(watch);
	bool lost = false;
	hw_vec_each(seen, &batch->seen) {
		lost |= seen->kind == HW_SAW_LOSS;
		follow(watch, seen);
	}
	if (!lost)
		return;
	// Exits and mappings may be among the lost records.
	hw_vec_each(thread, &watch->threads) {
		char text[8];
		thread->alive =
			thread->alive && hw_proc_read(text, sizeof(text), "/proc/%u/task/%u/comm",
						      thread->pid, thread->tid);
		if (thread->alive && thread->tid == thread->pid)
			hw_proc_take_mappings(thread->pid, batch);
	}
}

/** Returns whether it did anything. */
static bool look_at(struct hw_watch *watch, struct hw_watched *thread, uint64_t now,
		    struct hw_batch *batch)
{
	bool catch = thread->blocked && !thread->caught;
	bool read =
		thread->ran && (thread->woke || catch || now - thread->read_at > QUIET_READING_NS);
	if (catch) {
		thread->caught = true;
		watch->refused |= !hw_blocked_catch(thread->pid, thread->tid, thread->since, batch);
	}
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

bool hw_watch_has_living(const struct hw_watch *watch)
{
	hw_vec_each(thread, &watch->threads)
		if (thread->alive)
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
