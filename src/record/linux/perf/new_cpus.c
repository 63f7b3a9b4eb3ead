#include "record/linux/perf/new_cpus.h"

#include "base/clock.h"
#include "base/text/phrases.h"
#include "record/linux/perf/perf.h"
#include "record/linux/proc.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { THREADS_IN_A_ROUND = 256, MOST_LISTINGS = 4, AWAITS_MAPPING = 0 };

/** Neither HW_NONE nor AWAITS_MAPPING. */
static uint32_t hash_of(const char *path)
{
	uint32_t hash = 0;
	for (; *path; path++)
		hash = hash * 31 + (uint8_t)*path;
	return hash >> 2 << 1 | 1;
}

/** HW_NONE if it cannot be seen. */
static uint32_t program_of(uint32_t pid)
{
	char path[PATH_MAX] = "";
	HW_AUTO_FREE char *link = hw_format("/proc/%u/exe", pid);
	if (readlink(link, path, sizeof(path) - 1) <= 0)
		return HW_NONE;
	struct hw_seen_mapping mapping;
	hw_proc_name_mapping(&mapping, path);
	return hash_of(mapping.path);
}

/** The first mapping after an exec is of the program itself. */
static void note_programs(struct hw_new_cpus *self, const struct hw_watch *watch,
			  const struct hw_batch *batch)
{
	struct hw_map *programs = &self->program_by_pid;
	hw_vec_each(seen, &batch->seen) {
		if (seen->kind == HW_SAW_FORK && seen->tid == seen->pid) {
			uint32_t creator = hw_map_get(&watch->by_tid, seen->parent.tid);
			uint32_t program =
				creator == HW_NONE
					? HW_NONE
					: hw_map_get(programs, watch->threads.at[creator].pid);
			*hw_map_at(programs, seen->pid) = program;
		} else if (seen->kind == HW_SAW_EXEC) {
			*hw_map_at(programs, seen->pid) = AWAITS_MAPPING;
		} else if (seen->kind == HW_SAW_MAPPING &&
			   hw_map_get(programs, seen->pid) == AWAITS_MAPPING) {
			*hw_map_at(programs, seen->pid) = hash_of(seen->mapping->path);
		}
	}
}

static bool has_uncovered(const struct hw_perf *perf, const struct hw_cpus *cpus)
{
	uint64_t uncovered = 0;
	for (int word = 0; word < HW_CPU_WORDS; word++)
		uncovered |= cpus->words[word] & ~perf->cpus.words[word];
	return uncovered;
}

/**
 * Adds the CPUs that some of the threads are allowed. Returns when the first to have left ours was
 * last seen, or 0 if none has.
 */
static uint64_t find_leavers(struct hw_new_cpus *self, const struct hw_perf *perf,
			     struct hw_cpus *ret)
{
	const struct hw_watch *watch = perf->watch;
	uint64_t left_at = UINT64_MAX;
	// The record of its exit would have come by now, so it ended on a CPU that we cannot name.
	if (hw_watch_is_alive(watch, self->missing_tid)) {
		left_at = watch->threads.at[hw_map_get(&watch->by_tid, self->missing_tid)].since;
		hw_cpus_add_all(ret);
	}
	self->missing_tid = 0;
	for (size_t left = HW_MIN(watch->threads.count, THREADS_IN_A_ROUND); left > 0; left--) {
		self->next = (self->next + 1) % watch->threads.count;
		const struct hw_watched *thread = &watch->threads.at[self->next];
		struct hw_cpus allowed = {0};
		if (!thread->alive || thread->has_vanished)
			continue;
		if (!hw_cpus_add_allowed(&allowed, thread->tid)) {
			self->missing_tid = errno == ESRCH ? thread->tid : self->missing_tid;
		} else if (has_uncovered(perf, &allowed)) {
			hw_cpus_add_allowed(ret, thread->tid);
			left_at = HW_MIN(left_at, HW_MAX(thread->since, self->checked_at));
		}
	}
	return left_at == UINT64_MAX ? 0 : left_at;
}

struct member {
	uint32_t pid, parent;
};

typedef HW_VEC(struct member) family;

/** The program's processes, the known ones first and then parents before their children. */
static void list_family(const struct hw_new_cpus *self, const struct hw_watch *watch, family *ret)
{
	HW_AUTO_FREE hw_ids pids = {0};
	HW_AUTO_FREE family others = {0};
	hw_proc_list_processes(&pids);
	uint32_t own = (uint32_t)getpid();
	hw_vec_each(pid, &pids) {
		struct hw_proc_status status;
		if (*pid == own || !hw_proc_status(*pid, &status))
			continue;
		// Orphans fall to us. Our other children are our helpers, or a shell's from before.
		bool is_orphan = status.parent == own && program_of(*pid) != program_of(own) &&
				 status.born_at + 10 * HW_MS >= self->began_at && !status.exiting;
		struct member member = {*pid, status.parent};
		if (is_orphan || hw_watch_has_living(watch, *pid))
			hw_vec_push(ret, member);
		else if (!status.exiting)
			hw_vec_push(&others, member);
	}
	for (size_t i = 0; i < ret->count; i++)
		hw_vec_each(other, &others)
			if (other->parent == ret->at[i].pid)
				hw_vec_push(ret, *other);
}

struct found_thread {
	uint32_t pid, tid;
};

struct survey {
	struct hw_new_cpus *self;
	struct hw_perf *perf;
	struct hw_batch *batch;
	family members;
	HW_VEC(struct found_thread) threads;
	struct hw_map by_tid;
	uint64_t left_at;
};

/** Returns whether any thread was new. One that starts later inherits the events. */
static bool attach_threads(struct survey *survey, size_t first_ring)
{
	size_t before = survey->threads.count;
	survey->members.count = 0;
	list_family(survey->self, survey->perf->watch, &survey->members);
	hw_vec_each(member, &survey->members) {
		HW_AUTO_FREE hw_ids tids = {0};
		hw_proc_list_threads(member->pid, &tids);
		hw_vec_each(tid, &tids) {
			if (hw_map_number(&survey->by_tid, *tid) < survey->threads.count)
				continue;
			hw_vec_push(&survey->threads, (struct found_thread){member->pid, *tid});
			int cause = hw_perf_attach(survey->perf, (pid_t)*tid, first_ring);
			if (cause && cause != ESRCH)
				survey->self->failure = cause;
		}
	}
	return survey->threads.count > before;
}

static const struct hw_watched *find_living(const struct hw_watch *watch, uint32_t tid)
{
	return hw_watch_is_alive(watch, tid) ? &watch->threads.at[hw_map_get(&watch->by_tid, tid)]
					     : NULL;
}

static bool has_record(const struct hw_batch *batch, enum hw_observation_kind kind, uint32_t tid)
{
	hw_vec_each(seen, &batch->seen)
		if (seen->kind == kind && seen->tid == tid)
			return true;
	return false;
}

static void make_up_for_thread(struct survey *survey, uint32_t pid, uint32_t tid, uint32_t creator,
			       uint64_t time)
{
	const struct hw_watched *known = find_living(survey->perf->watch, tid);
	struct hw_proc_status status;
	uint64_t now = hw_now_ns();
	if (!hw_proc_thread_status(pid, tid, &status) || status.exiting)
		return;
	if (!known && !has_record(survey->batch, HW_SAW_FORK, tid))
		hw_batch_add(survey->batch, HW_SAW_FORK, time, pid, tid)->parent.tid = creator;
	// If it runs, its next sample will say so.
	if (!status.runs && !(known && known->blocked) &&
	    !has_record(survey->batch, HW_SAW_SWITCH, tid))
		hw_batch_add(survey->batch, HW_SAW_SWITCH, now, pid, tid)->switch_kind =
			HW_SWITCH_BLOCKED;
}

/** What was missed is dated as early as can be, so that it comes before the runtime's events. */
static void make_up_for_process(struct survey *survey, const struct member *member)
{
	struct hw_batch *batch = survey->batch;
	struct hw_map *programs = &survey->self->program_by_pid;
	uint32_t pid = member->pid, program = program_of(pid);
	struct hw_proc_status status;
	if (!hw_proc_status(pid, &status) || has_record(batch, HW_SAW_FORK, pid))
		return;
	const struct hw_watched *known = find_living(survey->perf->watch, pid);
	uint64_t time = HW_MAX(survey->left_at, known ? known->since : 0) + 1;
	make_up_for_thread(survey, pid, pid, member->parent, time);
	if (program != HW_NONE && program != hw_map_get(programs, known ? pid : member->parent) &&
	    !has_record(batch, HW_SAW_EXEC, pid))
		hw_batch_add(batch, HW_SAW_EXEC, time, pid, pid)->name =
			hw_arena_strdup(&batch->arena, status.name);
	*hw_map_at(programs, pid) = program;
	size_t first = batch->seen.count;
	hw_proc_take_mappings(pid, batch);
	for (size_t i = first; i < batch->seen.count; i++)
		batch->seen.at[i].time = time;
	hw_vec_each(thread, &survey->threads)
		if (thread->pid == pid && thread->tid != pid)
			make_up_for_thread(survey, pid, thread->tid, pid, time);
}

/** Adds what the rings have had since the attachment, and what they have missed before. */
static void catch_up(struct survey *survey)
{
	struct hw_batch *batch = survey->batch;
	struct hw_perf *perf = survey->perf;
	__typeof__(batch->seen) earlier = batch->seen; // The watch has seen these.
	batch->seen = (__typeof__(earlier)){0};
	uint64_t now = hw_now_ns();
	hw_perf_drain(perf, batch);
	hw_vec_each(member, &survey->members)
		make_up_for_process(survey, member);
	hw_batch_add(batch, HW_SAW_LOSS, now, 0, 0)->loss.since = survey->left_at;
	survey->self->unseen_ns += hw_ns_since(survey->left_at, now);
	hw_perf_follow(perf, batch, now);
	note_programs(survey->self, perf->watch, batch);
	HW_AUTO_FREE __typeof__(earlier) later = batch->seen;
	batch->seen = earlier;
	hw_vec_each(seen, &later)
		hw_vec_push(&batch->seen, *seen);
}

void hw_new_cpus_follow(struct hw_new_cpus *self, struct hw_perf *perf, struct hw_batch *batch)
{
	if (self->failure || hw_cpus_count(&perf->cpus) >= perf->possible_cpus)
		return;
	note_programs(self, perf->watch, batch);
	struct hw_cpus wanted = {0};
	uint64_t now = hw_now_ns();
	struct survey survey = {self, perf, batch, .left_at = find_leavers(self, perf, &wanted)};
	self->checked_at = now;
	if (!survey.left_at)
		return;
	size_t first_ring = perf->rings.count;
	self->failure = hw_perf_add_cpus(perf, &wanted);
	for (int listing = 0; listing < MOST_LISTINGS && attach_threads(&survey, first_ring);
	     listing++)
		continue;
	catch_up(&survey);
	hw_vec_deinit(&survey.members);
	hw_vec_deinit(&survey.threads);
	hw_map_deinit(&survey.by_tid);
}

void hw_new_cpus_note_end(const struct hw_new_cpus *self, struct hw_result *result)
{
	if (self->failure)
		hw_result_warn(result,
			       "The program moved to CPUs that it did not have at the start, and "
			       "could not be followed there (%s). Start hotwait with all the CPUs "
			       "that the program will use.",
			       strerror(self->failure));
	else if (self->unseen_ns)
		hw_result_warn(result,
			       "The program moved to CPUs that it did not have at the start. "
			       "Following it took %s, in which threads there went unrecorded.",
			       hw_duration_ns((double)self->unseen_ns).text);
}

void hw_new_cpus_deinit(struct hw_new_cpus *self)
{
	hw_map_deinit(&self->program_by_pid);
}
