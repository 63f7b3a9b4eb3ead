#include "record/linux/timer/proc_poller.h"

#include "base/clock.h"
#include "base/text/strings.h"
#include "record/linux/proc.h"
#include "record/linux/timer/proc_poller_thread.h"
#include "wire/linux/timer.h"

#include <stdio.h>
#include <unistd.h>

void hw_poller_adopt(struct hw_poller *poller, uint32_t pid, uint32_t tid, const char *name)
{
	struct hw_polled_thread thread = {.pid = pid, .tid = tid, .alive_at = poller->origin};
	snprintf(thread.name, sizeof(thread.name), "%s", name);
	*hw_map_at(&poller->by_tid, tid) = (uint32_t)poller->threads.count;
	hw_vec_push(&poller->threads, thread);
}

static struct hw_polled_thread *admit(struct hw_poller *poller, struct hw_newcomer born,
				      uint32_t launch, struct hw_batch *batch)
{
	struct hw_polled_thread thread = {.pid = born.pid, .tid = born.tid};
	thread.born_at = thread.alive_at = HW_MAX(born.born_at, poller->origin + 1);
	const struct hw_polled_thread *creator = hw_poller_find(poller, born.creator);
	if (creator)
		memcpy(thread.name, creator->name, sizeof(thread.name));
	struct hw_observation *fork =
		hw_batch_add(batch, HW_SAW_FORK, thread.alive_at, born.pid, born.tid);
	fork->parent.tid = born.creator;
	fork->parent.launch = launch ? launch : HW_NONE;
	*hw_map_at(&poller->by_tid, born.tid) = (uint32_t)poller->threads.count;
	hw_vec_push(&poller->threads, thread);
	if (born.tid == born.pid)
		hw_poller_maps_forget(&poller->maps, born.pid, thread.alive_at);
	return hw_vec_last(&poller->threads);
}

/** The program can write any id into the channel. One that is gone can show us nothing. */
static bool may_be_ours(const struct hw_poller *poller, uint32_t pid)
{
	enum { MOST_GENERATIONS = 64 };
	for (int generation = 0; generation < MOST_GENERATIONS && pid > 1; generation++) {
		char status[HW_STATUS_SIZE];
		if (hw_poller_find(poller, pid) ||
		    !hw_proc_read(status, sizeof(status), "/proc/%u/status", pid))
			return true;
		pid = (uint32_t)hw_status_number(status, "\nPPid:");
		if (pid == (uint32_t)getpid())
			return true;
	}
	return false;
}

static const struct hw_wire_birth *birth_in(const struct hw_observation *seen)
{
	const struct hw_wire_note *note = seen->kind == HW_SAW_RUNTIME_EVENT ? seen->note : NULL;
	unsigned kind = note ? note->event.kind : 0;
	bool has_birth = kind == HW_WIRE_BORN || kind == HW_WIRE_IMAGE || kind == HW_WIRE_MOMENT;
	return has_birth && note->event.count >= sizeof(struct hw_wire_birth)
		       ? (const void *)note->bytes
		       : NULL;
}

/** For the first event of a thread. One that libc starts for itself has announced nothing. */
static struct hw_polled_thread *
admit_sender(struct hw_poller *poller, const struct hw_observation *seen, struct hw_batch *batch)
{
	if ((int32_t)seen->tid <= 0 || !may_be_ours(poller, seen->pid))
		return NULL;
	struct hw_newcomer born = {seen->pid, seen->tid, 0, poller->complete_until};
	const struct hw_wire_birth *birth = birth_in(seen);
	if (birth) {
		born.creator = birth->creator;
		born.born_at =
			birth->created_at
				? hw_stamp_clock_ns(&poller->reader->clock, birth->created_at)
				: seen->time - HW_MIN(birth->totals.cpu_ns, seen->time);
	}
	hw_vec_each(listed, &poller->newcomers)
		if (listed->tid == seen->tid && !(birth && birth->created_at))
			born = *listed;
	born.born_at = HW_MIN(born.born_at, seen->time - 1);
	return admit(poller, born, birth ? birth->launch : 0, batch);
}

/** Its threads that have not said goodbye end with it. */
static void end_process(struct hw_poller *poller, uint32_t pid, uint64_t time, bool is_gone)
{
	hw_vec_each(thread, &poller->threads) {
		if (thread->pid != pid)
			continue;
		if (!thread->is_leaving && !thread->is_gone)
			thread->alive_at = HW_MAX(thread->alive_at, time);
		thread->is_leaving = true;
		thread->is_gone |= is_gone;
	}
}

/** Found late, a process that did not say goodbye counts as having ended when it was last seen. */
static void follow_reaping(struct hw_poller *poller, const struct hw_observation *seen)
{
	uint64_t last_seen = 0;
	bool all_left = true;
	hw_vec_each(thread, &poller->threads) {
		if (thread->pid == seen->pid) {
			last_seen = HW_MAX(last_seen, thread->alive_at);
			all_left &= thread->is_leaving;
		}
	}
	poller->watch->missed_an_end |= seen->reaped_late && !(last_seen && all_left);
	end_process(poller, seen->pid, seen->reaped_late ? last_seen : seen->time - 1, true);
}

static void follow_note(struct hw_poller *poller, struct hw_polled_thread *thread,
			const struct hw_observation *seen, struct hw_batch *batch)
{
	const struct hw_wire_note *note = seen->note;
	const struct hw_wire_birth *birth = birth_in(seen);
	bool is_moment = birth && note->event.kind == HW_WIRE_MOMENT;
	if (birth)
		hw_timer_take_reading(seen,
				      is_moment && note->a == HW_AT_TIMER_START
					      ? HW_READ_AT_TIMER_START
					      : HW_READ_RUNNING,
				      batch);
	if (birth && note->event.kind == HW_WIRE_IMAGE) {
		snprintf(thread->name, sizeof(thread->name), "%.15s", birth->name);
		hw_batch_add(batch, HW_SAW_EXEC, seen->time, thread->pid, thread->tid)->name =
			hw_arena_strdup(&batch->arena, thread->name);
		thread->is_leaving = thread->is_gone = false;
	} else if (birth) {
		hw_poller_rename(thread, birth->name, seen->time, batch);
	}
	if (note->event.kind == HW_WIRE_IMAGE || note->event.kind == HW_WIRE_UNMAPPED)
		hw_poller_maps_forget(&poller->maps, seen->pid, seen->time);
	else if (note->event.kind == HW_WIRE_MAPPINGS)
		hw_poller_maps_take(&poller->maps, seen, batch);
	else if (is_moment && note->a == HW_AT_PROCESS_END)
		end_process(poller, seen->pid, seen->time, false);
	thread->is_leaving |= is_moment && note->a == HW_AT_THREAD_END;
}

static void follow(struct hw_poller *poller, size_t index, struct hw_batch *batch)
{
	struct hw_observation copy = batch->seen.at[index], *seen = &copy; // The batch grows.
	if (seen->kind == HW_SAW_REAPED)
		follow_reaping(poller, seen);
	if (seen->kind != HW_SAW_RUNTIME_EVENT && seen->kind != HW_SAW_ANNOTATIONS &&
	    seen->kind != HW_SAW_TIMER_SAMPLE)
		return;
	struct hw_polled_thread *thread = hw_poller_find(poller, seen->tid);
	if (!thread && !(thread = admit_sender(poller, seen, batch)))
		return;
	// The birth of one that /proc showed first is worked out from totals, which lag. An event
	// from before its birth would be taken for another thread's.
	batch->seen.at[index].time = seen->time = HW_MAX(seen->time, thread->born_at + 1);
	thread->alive_at = HW_MAX(thread->alive_at, seen->time);
	if (seen->kind == HW_SAW_RUNTIME_EVENT)
		follow_note(poller, thread, seen, batch);
	else if (seen->kind == HW_SAW_TIMER_SAMPLE)
		hw_poller_maps_expect(&poller->maps, seen->pid,
				      seen->capture->regs.value[HW_REG_PC]);
}

/** A round after they were found gone, so that all their events come first. */
static void remove_gone(struct hw_poller *poller, struct hw_batch *batch)
{
	size_t kept = 0;
	hw_vec_each(thread, &poller->threads) {
		if (!thread->is_gone) {
			poller->threads.at[kept++] = *thread;
			continue;
		}
		hw_poller_close_wait(thread, batch);
		hw_batch_add(batch, HW_SAW_EXIT, thread->alive_at, thread->pid, thread->tid);
		if (thread->tid == thread->pid)
			hw_poller_maps_forget(&poller->maps, thread->pid, thread->alive_at);
	}
	if (kept == poller->threads.count)
		return;
	poller->threads.count = kept;
	hw_map_deinit(&poller->by_tid);
	for (uint32_t index = 0; index < kept; index++)
		*hw_map_at(&poller->by_tid, poller->threads.at[index].tid) = index;
}

static void look_around(struct hw_poller *poller, bool at_all, struct hw_batch *batch)
{
	uint64_t start = hw_now_ns();
	for (size_t left = poller->threads.count; left > 0; left--) {
		poller->next = (poller->next + 1) % poller->threads.count;
		hw_poller_look(poller, &poller->threads.at[poller->next], batch);
		if (!at_all && hw_now_ns() - start > HW_LOOK_BUDGET_NS)
			return;
	}
}

/** What is found late is dated back, so it lowers `complete_until`. */
static void gather(struct hw_source *source, struct hw_round round, struct hw_batch *batch)
{
	struct hw_poller *poller = (struct hw_poller *)source;
	hw_channel_reader_drain(poller->reader, poller->watch, batch);
	hw_observations_sort(batch->seen.at, batch->seen.count);
	size_t count = batch->seen.count;
	if (!poller->last_round) {
		const struct hw_polled_thread *first = poller->threads.at;
		hw_batch_add(batch, HW_SAW_FORK, poller->origin, first->pid, first->tid);
		hw_batch_add(batch, HW_SAW_RENAME, poller->origin, first->pid, first->tid)->name =
			hw_arena_strdup(&batch->arena, first->name);
		hw_poller_maps_forget(&poller->maps, first->pid, poller->origin);
	}
	poller->maps.not_before = poller->complete_until;
	for (size_t i = 0; i < count; i++)
		follow(poller, i, batch);
	hw_vec_each(listed, &poller->newcomers)
		if (!hw_poller_find(poller, listed->tid))
			admit(poller, *listed, 0, batch);
	poller->newcomers.count = 0;
	remove_gone(poller, batch);
	look_around(poller, round.is_last, batch);
	if (round.is_last)
		remove_gone(poller, batch);
	uint64_t this_round = batch->complete_until;
	batch->complete_until = poller->complete_until = poller->last_round;
	poller->last_round = this_round;
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_watch_follow(poller->watch, batch);
}

void hw_poller_init(struct hw_poller *poller, uint32_t command, const char *name, uint64_t origin,
		    struct hw_channel_reader *reader, struct hw_watch *watch)
{
	*poller = (struct hw_poller){{.gather = gather}, reader, watch, .origin = origin};
	hw_linux_channel(reader)->reads_totals = true;
	if (command)
		hw_poller_adopt(poller, command, command, hw_base_name(name));
	else
		poller->last_round = poller->complete_until = origin;
}

void hw_poller_deinit(struct hw_poller *poller)
{
	hw_vec_deinit(&poller->threads);
	hw_vec_deinit(&poller->newcomers);
	hw_map_deinit(&poller->by_tid);
	hw_poller_maps_deinit(&poller->maps);
}
