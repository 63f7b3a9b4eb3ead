#include "record/windows/source.h"

#include "record/windows/remote.h"

/** The runtime stamps an event a moment before it can be read. */
#define LATE_EVENT_NS (2 * HW_MS)
/** A thread in a wait ends only if it is killed, so it is seldom asked. */
#define CHECK_WAITERS_EVERY_NS (100 * HW_MS)

struct windows_senders {
	struct hw_senders senders;
	const struct hw_roster *roster;
};

static bool has_ended(const struct hw_senders *senders, uint32_t pid, uint32_t tid)
{
	const struct hw_roster *roster = ((const struct windows_senders *)senders)->roster;
	if (hw_roster_find_thread(hw_roster_find(roster, pid), tid))
		return false;
	HW_AUTO_HANDLE thread = OpenThread(SYNCHRONIZE, FALSE, tid);
	return thread ? hw_has_ended(thread) : GetLastError() == ERROR_INVALID_PARAMETER;
}

/** An id is free for another thread as soon as the first has gone, unless we hold its handle. */
static void make_way_for(struct hw_roster *roster, struct hw_birth birth, struct hw_batch *batch)
{
	struct hw_roster_process *process = hw_roster_find(roster, birth.pid);
	struct hw_roster_thread *thread = hw_roster_find_thread(process, birth.tid);
	if (thread && thread->has_left)
		hw_roster_remove_thread(roster, process, thread, batch);
}

/** The program can write any id into the channel, and only its own threads may be suspended. */
static struct hw_roster_process *admit(struct hw_windows_source *source, struct hw_birth birth,
				       struct hw_batch *batch)
{
	struct hw_roster_process *process = hw_roster_find(&source->roster, birth.pid);
	if (hw_roster_find_thread(process, birth.tid))
		return process;
	if (!birth.tid || (!process && !hw_is_of_program(&source->newcomers, birth.pid)))
		return NULL;
	return hw_roster_admit(&source->roster, birth, batch);
}

/** Its other threads have just been killed, and this one is running the last of the libraries'
 * code. */
static void end_others(struct hw_roster *roster, struct hw_roster_process *process,
		       const struct hw_observation *seen, struct hw_batch *batch)
{
	hw_vec_each(thread, &process->threads)
		if (thread->watched.tid != seen->tid)
			hw_roster_let_go(roster, process, thread,
					 HW_MAX(seen->time, thread->watched.alive_at + 1), batch);
}

static void follow_event(struct hw_windows_source *source, const struct hw_observation *seen,
			 struct hw_batch *batch)
{
	struct hw_roster *roster = &source->roster;
	const struct hw_wire_note *note = seen->kind == HW_SAW_RUNTIME_EVENT ? seen->note : NULL;
	unsigned kind = note ? note->event.kind : 0;
	struct hw_birth own = {seen->pid, seen->tid, 0, seen->time - 1};
	if (kind == HW_WIRE_STARTED)
		make_way_for(roster, own, batch);
	struct hw_roster_process *process = admit(source, own, batch);
	struct hw_roster_thread *thread = hw_roster_find_thread(process, seen->tid);
	if (!thread)
		return;
	thread->watched.alive_at = HW_MAX(thread->watched.alive_at, seen->time);
	process->has_runtime = true;
	if (kind == HW_WIRE_MAPPINGS || kind == HW_WIRE_UNMAPPED) {
		hw_code_map_take(&process->map, note,
				 (struct hw_map_change){
					 batch, HW_MAX(seen->time, roster->not_before), seen->tid});
	} else if (kind == HW_WIRE_BORN) {
		struct hw_birth born = {(uint32_t)note->b, (uint32_t)note->a, seen->tid,
					seen->time};
		make_way_for(roster, born, batch);
		admit(source, born, batch);
	} else if (kind == HW_WIRE_RETURNED && note->a) {
		end_others(roster, process, seen, batch);
	} else if (kind == HW_WIRE_RETURNED) {
		hw_roster_let_go(roster, process, thread, seen->time + 1, batch);
	}
}

/** A wait for several handles is sent once it is known which of them ended it. */
static bool is_dated_back(const struct hw_observation *seen)
{
	return seen->kind == HW_SAW_RUNTIME_EVENT && seen->note->event.kind == HW_WIRE_JOIN_BEGIN;
}

static void read_channel(struct hw_windows_source *source, struct hw_batch *batch)
{
	const struct windows_senders senders = {{.has_ended = has_ended}, &source->roster};
	size_t first = batch->seen.count;
	hw_channel_reader_take(&source->channel->reader, &senders.senders, batch);
	size_t end = batch->seen.count;
	hw_observations_sort(batch->seen.at + first, end - first);
	for (size_t i = first; i < end; i++) {
		// One that comes late must not be put before what has been told of its thread.
		if (!is_dated_back(&batch->seen.at[i]))
			batch->seen.at[i].time =
				HW_MAX(batch->seen.at[i].time, source->roster.not_before + 1);
		struct hw_observation seen = batch->seen.at[i]; // The batch grows.
		if (seen.kind == HW_SAW_RUNTIME_EVENT || seen.kind == HW_SAW_ANNOTATIONS)
			follow_event(source, &seen, batch);
	}
}

static bool is_gone(HANDLE handle)
{
	return !handle || hw_has_ended(handle);
}

/** What is found to have ended is forgotten only after its last events have been read. */
struct endings {
	hw_ids pids;
	HW_VEC(struct hw_birth) threads;
};

static void find_endings(struct hw_roster *roster, struct endings *ret)
{
	uint64_t now = hw_now_ns();
	hw_vec_each(entry, &roster->processes) {
		struct hw_roster_process *process = *entry;
		if (is_gone(process->map.process)) {
			hw_vec_push(&ret->pids, process->map.pid);
			continue;
		}
		hw_vec_each(thread, &process->threads) {
			if (now < thread->checked_at + CHECK_WAITERS_EVERY_NS && !thread->has_left)
				continue;
			thread->checked_at = now;
			if (is_gone(thread->watched.handle))
				hw_vec_push(&ret->threads,
					    (struct hw_birth){process->map.pid, thread->watched.tid,
							      0, now});
			else
				thread->watched.alive_at =
					HW_MAX(thread->watched.alive_at,
					       thread->watched.still_at ? 0 : now);
		}
	}
}

static void remove_ended(struct hw_roster *roster, struct endings *endings, struct hw_batch *batch)
{
	hw_vec_each(ended, &endings->threads) {
		struct hw_roster_process *process = hw_roster_find(roster, ended->pid);
		struct hw_roster_thread *thread = hw_roster_find_thread(process, ended->tid);
		if (thread && is_gone(thread->watched.handle)) // Else a new thread has the id.
			hw_roster_remove_thread(roster, process, thread, batch);
	}
	hw_vec_each(pid, &endings->pids)
		hw_roster_remove(roster, hw_roster_find(roster, *pid), batch);
	hw_vec_deinit(&endings->threads);
	hw_vec_deinit(&endings->pids);
}

/** A brief pause is sampled through. Else a library that is often resumed would get too few. */
static bool is_long_paused(const struct hw_windows_source *source)
{
	uint64_t since = source->channel->shared->channel.paused_since;
	return since && hw_ns_since(since, hw_now_ns()) > source->period_ns;
}

static void look_around(struct hw_windows_source *source, bool is_last, struct hw_batch *batch)
{
	uint64_t began = hw_now_ns();
	source->lost_guard = source->lost_guard || hw_has_ended(source->sampler.guard->process);
	source->sampler.may_suspend = !source->lost_guard && !is_long_paused(source);
	hw_vec_each(entry, &source->roster.processes) {
		struct hw_roster_process *process = *entry;
		if (!process->has_runtime && !process->is_32_bit)
			hw_code_map_poll(&process->map,
					 (struct hw_map_change){batch, began, process->main_tid});
		hw_vec_each(thread, &process->threads)
			if (thread->watched.handle && !thread->has_left &&
			    !hw_sampler_look(&source->sampler, &process->map, &thread->watched,
					     batch))
				thread->checked_at = 0;
	}
	source->sampler.period_ns =
		(uint32_t)HW_MIN(HW_MAX(hw_now_ns() - began, source->period_ns), UINT32_MAX);
	hw_vec_each(process, &source->roster.processes)
		hw_roster_review(&source->roster, *process, is_last, batch);
}

/** What is found is dated back, as far as the round before this one. */
static void gather(struct hw_source *base, struct hw_round round, struct hw_batch *batch)
{
	struct hw_windows_source *source = (struct hw_windows_source *)base;
	uint64_t now = hw_now_ns();
	struct endings endings = {0};
	find_endings(&source->roster, &endings);
	read_channel(source, batch);
	bool has_endings = endings.pids.count;
	remove_ended(&source->roster, &endings, batch);
	hw_find_newcomers(&source->newcomers, &source->roster, has_endings && source->newcomers.job,
			  batch);
	source->sampler.not_before = source->roster.not_before;
	source->sampler.round_began = now;
	if (source->is_time_to_look || round.is_last)
		look_around(source, round.is_last, batch);
	batch->complete_until = hw_ns_since(LATE_EVENT_NS, source->last_round);
	source->roster.not_before = HW_MAX(source->roster.not_before, batch->complete_until + 1);
	source->last_round = now;
}

void hw_windows_source_init(struct hw_windows_source *source, struct hw_windows_channel *channel,
			    struct hw_guard *guard, HANDLE job, uint32_t period_ns)
{
	*source = (struct hw_windows_source){
		{.gather = gather},
		channel,
		.roster.shared = channel->shared,
		.newcomers.job = job,
		.sampler = {guard, channel->shared, .period_ns = period_ns},
		.period_ns = period_ns};
}

void hw_windows_source_deinit(struct hw_windows_source *source)
{
	hw_roster_deinit(&source->roster);
	hw_newcomers_deinit(&source->newcomers);
	hw_sampler_deinit(&source->sampler);
}
