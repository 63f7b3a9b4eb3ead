#include "record/linux/session/attach.h"

#include "base/text/strings.h"
#include "record/linux/proc.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

struct hw_error *hw_attachment_check(uint32_t pid)
{
	struct hw_proc_status status;
	if (!hw_proc_status(pid, &status))
		return hw_error_new("there is no process %u", pid);
	if (pid == (uint32_t)getpid())
		return hw_error_new("%u is hotwait itself", pid);
	uint32_t process = (uint32_t)hw_proc_status_number(pid, "\nTgid:");
	if (process != pid)
		return hw_error_new("%u is a thread; name its process, with --pid %u", pid,
				    process);
	if (kill((pid_t)pid, 0) < 0 && errno == EPERM && !hw_proc_may_profile(pid))
		return hw_error_new(
			"process %u is another user's; run hotwait as that user, or as root", pid);
	return NULL;
}

struct hw_error *hw_attachment_check_worth(uint32_t pid, const struct hw_obstacle *no_perf)
{
	char text[8];
	if (!hw_proc_may_profile(pid)) {
		struct hw_obstacle hidden = hw_why_no_look(pid, false);
		return hw_error_new("%s, so it can give neither samples nor stacks; run `%s`",
				    hidden.why, hidden.cure);
	}
	if (!no_perf || hw_proc_read(text, sizeof(text), "/proc/%u/syscall", pid))
		return NULL;
	return hw_error_new("process %u can give neither samples (%s) nor stacks (%s); %s%s%sstart "
			    "the program with `hotwait COMMAND`",
			    pid, no_perf->why, hw_why_no_look(pid, false).why,
			    *no_perf->cure ? "run `" : "", no_perf->cure,
			    *no_perf->cure ? "`, or " : "");
}

struct member {
	uint32_t pid, parent;
};

typedef HW_VEC(struct member) family;

/** The process and its descendants, parents first. We may be one of them, and are left out. */
static void list_family(uint32_t pid, family *ret)
{
	HW_AUTO_FREE hw_ids pids = {0};
	HW_AUTO_FREE family all = {0};
	hw_proc_list_processes(&pids);
	hw_vec_each(other, &pids) {
		struct hw_proc_status status;
		if (*other != (uint32_t)getpid() && *other != pid &&
		    hw_proc_status(*other, &status))
			hw_vec_push(&all, (struct member){*other, status.parent});
	}
	hw_vec_push(ret, (struct member){pid, 0});
	for (size_t i = 0; i < ret->count; i++)
		hw_vec_each(other, &all)
			if (other->parent == ret->at[i].pid)
				hw_vec_push(ret, *other);
}

void hw_attachment_add_cpus(const struct hw_attachment *attachment, struct hw_cpus *ret)
{
	HW_AUTO_FREE family members = {0};
	HW_AUTO_FREE hw_ids tids = {0};
	list_family(attachment->pid, &members);
	hw_vec_each(member, &members)
		hw_proc_list_threads(member->pid, &tids);
	hw_vec_each(tid, &tids)
		hw_cpus_add_allowed(ret, *tid);
}

static struct hw_error *explain(int cause, uint32_t pid)
{
	struct hw_error *err = hw_error_os(cause, "cannot attach to process %u", pid);
	if (cause == EMFILE)
		return hw_error_advise(
			err,
			"each thread needs two descriptors for each CPU, so raise `ulimit -Hn`");
	if (cause != EACCES && cause != EPERM)
		return err;
	return hw_error_advise(err, "it %s, so run hotwait as root", hw_why_hidden(pid));
}

/** Follows the threads that `tried` lacks. Returns 0, or the errno of what must end the attempt. */
static int attach_new_threads(struct hw_attachment *attachment, struct hw_perf *perf, uint32_t pid,
			      struct hw_map *tried)
{
	HW_AUTO_FREE hw_ids tids = {0};
	hw_proc_list_threads(pid, &tids);
	hw_vec_each(tid, &tids) {
		uint32_t *outcome = hw_map_at(tried, *tid);
		if (*outcome != HW_NONE)
			continue;
		int cause = hw_perf_attach(perf, (pid_t)*tid, 0);
		*outcome = (uint32_t)cause;
		hw_perf_discard(perf);
		if (pid != attachment->pid && (cause == EACCES || cause == EPERM)) {
			attachment->out_of_reach += *tid == pid;
			attachment->why_out_of_reach = hw_why_hidden(pid);
		} else if (cause && cause != ESRCH) {
			return cause;
		}
	}
	return 0;
}

struct hw_error *hw_attachment_open(struct hw_attachment *attachment, struct hw_perf *perf)
{
	// What was started by a thread that we had yet to reach shows in the next listing, so we
	// list until nothing is new. A program may never stop starting threads, but in this many
	// listings even a relay of brief ones has been given events to pass on.
	enum { MOST_FAMILY_LISTINGS = 4, MOST_THREAD_LISTINGS = 6 };
	hw_cleanup(hw_map_deinit) struct hw_map tried = {0};
	for (size_t round = 0, known = SIZE_MAX;
	     round < MOST_FAMILY_LISTINGS && known != tried.count; round++) {
		known = tried.count;
		HW_AUTO_FREE family members = {0};
		list_family(attachment->pid, &members);
		hw_vec_each(member, &members) {
			for (size_t pass = 0, before = SIZE_MAX;
			     pass < MOST_THREAD_LISTINGS && before != tried.count; pass++) {
				before = tried.count;
				int cause =
					attach_new_threads(attachment, perf, member->pid, &tried);
				if (cause)
					return explain(cause, attachment->pid);
			}
		}
	}
	return perf->attached.count ? NULL : hw_error_new("process %u has ended", attachment->pid);
}

struct survey {
	struct hw_attachment *attachment;
	struct hw_perf *perf;
	struct hw_poller *poller;
	struct hw_batch *batch;
};

static void take_baseline(struct survey *survey, uint32_t pid, uint32_t tid, bool runs)
{
	struct hw_attachment *attachment = survey->attachment;
	struct hw_observation seen;
	if (!hw_proc_reading(pid, tid, &seen))
		return;
	if (runs) // It has run on while we counted the others.
		seen.reading.cpu_ns -= HW_MIN(seen.time - attachment->origin, seen.reading.cpu_ns);
	if (survey->poller)
		seen.reading.waits =
			(uint32_t)hw_proc_status_number(tid, "\nvoluntary_ctxt_switches:");
	*hw_map_at(&attachment->baseline_by_tid, tid) = (uint32_t)attachment->baselines.count;
	hw_vec_push(&attachment->baselines, seen);
}

static void add_found(struct survey *survey, uint32_t pid, uint32_t tid, struct hw_observation seen)
{
	seen.time = seen.time ? seen.time : survey->attachment->origin - 1;
	seen.pid = pid;
	seen.tid = tid;
	hw_vec_push(&survey->batch->seen, seen);
}

static void add_thread(struct survey *survey, const struct member *member, uint32_t tid,
		       const struct hw_proc_status *status, const char *process_name)
{
	uint32_t pid = member->pid, creator = tid == pid ? member->parent : pid;
	// The result dates it at the origin, but a JIT's files are judged by its true age.
	uint64_t born = tid == pid ? HW_MIN(status->born_at, survey->attachment->origin - 1) : 0;
	add_found(survey, pid, tid,
		  (struct hw_observation){
			  .time = born, .kind = HW_SAW_FORK, .parent = {.tid = creator}});
	// A thread that has its process's name was never given one.
	if (tid == pid || !hw_equal(status->name, process_name))
		add_found(survey, pid, tid,
			  (struct hw_observation){
				  .time = born,
				  .kind = tid == pid ? HW_SAW_EXEC : HW_SAW_RENAME,
				  .name = hw_arena_strdup(&survey->batch->arena, status->name)});
	if (survey->poller && !status->exiting)
		hw_poller_adopt(survey->poller, pid, tid, status->name);
	else if (!survey->poller)
		add_found(survey, pid, tid,
			  (struct hw_observation){.kind = HW_SAW_SWITCH,
						  .switch_kind = status->runs ? HW_SWITCH_IN
									      : HW_SWITCH_BLOCKED});
	take_baseline(survey, pid, tid, status->runs);
}

static void add_process(struct survey *survey, const struct member *member)
{
	uint32_t pid = member->pid, living = 0;
	struct hw_proc_status main, status;
	if (!hw_proc_status(pid, &main) || (main.exiting && main.thread_count < 2) ||
	    (!survey->poller && !hw_proc_may_profile(pid)))
		return;
	add_thread(survey, member, pid, &main, NULL);
	HW_AUTO_FREE hw_ids tids = {0};
	hw_proc_list_threads(pid, &tids);
	hw_vec_each(tid, &tids) {
		if (*tid != pid && hw_proc_thread_status(pid, *tid, &status) && !status.exiting) {
			add_thread(survey, member, living = *tid, &status, main.name);
			hw_perf_drain(survey->perf, survey->batch);
		}
	}
	// A main thread that has left its process has no memory to show.
	size_t first = survey->batch->seen.count;
	hw_proc_take_mappings(main.exiting ? living : pid, survey->batch);
	for (size_t i = first; i < survey->batch->seen.count; i++) {
		struct hw_observation *seen = &survey->batch->seen.at[i];
		seen->time = survey->attachment->origin - 1;
		seen->pid = seen->tid = pid;
	}
	if (main.exiting)
		add_found(survey, pid, pid, (struct hw_observation){.kind = HW_SAW_EXIT});
	hw_perf_drain(survey->perf, survey->batch);
}

/**
 * The survey is dated before the origin, but came a little after it. A thread's first
 * record, if it has one, tells better what it was doing then, or that it did not exist.
 */
static void correct_survey(struct hw_batch *batch, uint64_t origin)
{
	hw_observations_sort(batch->seen.at, batch->seen.count);
	hw_cleanup(hw_map_deinit) struct hw_map earlier = {0};
	enum { UNBORN = UINT8_MAX }; // No hw_switch_kind.
	for (size_t i = batch->seen.count; i-- > 0 && batch->seen.at[i].time >= origin;) {
		const struct hw_observation *seen = &batch->seen.at[i];
		bool wakes = seen->kind == HW_SAW_SWITCH && seen->switch_kind == HW_SWITCH_IN;
		if (seen->kind == HW_SAW_FORK)
			*hw_map_at(&earlier, seen->tid) = UNBORN;
		else if (seen->kind == HW_SAW_SWITCH || seen->kind == HW_SAW_SAMPLE)
			*hw_map_at(&earlier, seen->tid) = wakes ? HW_SWITCH_BLOCKED : HW_SWITCH_IN;
	}
	size_t kept = 0;
	hw_vec_each(seen, &batch->seen) {
		uint32_t state = seen->time >= origin ? HW_NONE : hw_map_get(&earlier, seen->tid);
		if (state == UNBORN)
			continue;
		if (state != HW_NONE && seen->kind == HW_SAW_SWITCH)
			seen->switch_kind = state;
		batch->seen.at[kept++] = *seen;
	}
	batch->seen.count = kept;
}

struct hw_batch *hw_attachment_begin(struct hw_attachment *attachment, struct hw_perf *perf,
				     struct hw_poller *poller, uint64_t origin)
{
	attachment->origin = origin;
	struct survey survey = {attachment, perf, poller, hw_new(struct hw_batch)};
	hw_perf_discard(perf);
	HW_AUTO_FREE family members = {0};
	list_family(attachment->pid, &members);
	hw_vec_each(member, &members)
		add_process(&survey, member);
	correct_survey(survey.batch, origin);
	return survey.batch;
}

bool hw_attachment_follow(struct hw_attachment *attachment, const struct hw_watch *watch,
			  struct hw_batch *batch)
{
	hw_vec_each(seen, &batch->seen) {
		bool is_born = seen->kind == HW_SAW_FORK && seen->time > attachment->origin;
		uint32_t index = is_born || seen->kind == HW_SAW_READING
					 ? hw_map_get(&attachment->baseline_by_tid, seen->tid)
					 : HW_NONE;
		if (index == HW_NONE)
			continue;
		const struct hw_observation *baseline = &attachment->baselines.at[index];
		if (is_born) {
			*hw_map_at(&attachment->baseline_by_tid, seen->tid) = HW_NONE;
		} else {
			seen->reading.cpu_ns -=
				HW_MIN(baseline->reading.cpu_ns, seen->reading.cpu_ns);
			seen->reading.runs -= HW_MIN(baseline->reading.runs, seen->reading.runs);
			seen->reading.waits -= HW_MIN(baseline->reading.waits, seen->reading.waits);
			seen->reading.delay_ns -=
				HW_MIN(baseline->reading.delay_ns, seen->reading.delay_ns);
		}
	}
	// While another thread takes over the main one's id for an exec, neither seems alive.
	struct hw_proc_status status;
	return attachment->has_exited = !hw_watch_has_living(watch, attachment->pid) &&
					(!hw_proc_status(attachment->pid, &status) ||
					 (status.exiting ? status.thread_count < 2
							 : !hw_proc_may_profile(attachment->pid)));
}

void hw_attachment_deinit(struct hw_attachment *attachment)
{
	hw_vec_deinit(&attachment->baselines);
	hw_map_deinit(&attachment->baseline_by_tid);
}
