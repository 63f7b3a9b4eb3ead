#include "record/record.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/phrases.h"
#include "base/progress.h"
#include "record/itt_hints.h"
#include "record/job_folder.h"
#include "record/launch.h"
#include "record/output.h"
#include "record/proc.h"
#include "wire/preload.h"

#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

struct recording {
	const struct hw_record_options *options;
	char *runtime_path;
	const char *why_no_runtime; ///< The start of a sentence, or NULL if the program gets it.
	const struct hw_own_rank *rank;
	struct hw_output output;
	struct hw_result result;
	struct hw_writer *writer;
	struct hw_scribe scribe;
	struct hw_engine engine;
	struct hw_attachment attachment;
	struct hw_collector collector;
	uint64_t stolen_before_ns;
};

/** We keep every binary open, and an event on every CPU. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static char *shell_line(char *const *words)
{
	HW_AUTO_FREE hw_buffer line = {0};
	for (; *words; words++) {
		hw_buffer_add_text(&line, line.count ? " " : "");
		hw_buffer_add_shell_word(&line, *words);
	}
	return hw_strdup(hw_buffer_text(&line));
}

static char *command_of(uint32_t pid)
{
	char text[4096] = "";
	hw_proc_read(text, sizeof(text) - 1, "/proc/%u/cmdline", pid);
	HW_AUTO_VEC(char *) words = {0};
	for (char *word = text; *word; word += strlen(word) + 1)
		hw_vec_push(&words, word);
	hw_vec_push(&words, NULL);
	return *text ? shell_line(words.at) : hw_format("process %u", pid);
}

static void note_cpus(struct hw_result *result, uint32_t pid)
{
	cpu_set_t allowed;
	HW_AUTO_FREE hw_buffer which = {0};
	bool is_known = sched_getaffinity((pid_t)pid, sizeof(allowed), &allowed) == 0;
	long count = is_known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
	for (long left = count; left > 0; left -= *hw_vec_last(&which) == '1')
		hw_vec_push(&which, !is_known || CPU_ISSET(which.count, &allowed) ? '1' : '0');
	hw_result_set_text(result, HW_FACT_CPUS, hw_buffer_text(&which));
	hw_vec_last(&result->facts)->number = (uint64_t)count;
}

static void note_rank(struct hw_result *result, const struct hw_own_rank *rank)
{
	hw_result_set_text(result, HW_FACT_RANK, rank->job);
	hw_vec_last(&result->facts)->number = rank->number;
	hw_result_set_number(result, HW_FACT_JOB_SIZE, rank->size);
}

static void note_start(struct recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_record_options *options = recording->options;
	struct utsname host = {0};
	uname(&host);
	HW_AUTO_FREE char *command =
		options->pid ? command_of(options->pid) : shell_line(options->command);
	hw_result_set_text(result, HW_FACT_COMMAND, command);
	hw_result_set_text(result, HW_FACT_LABEL, options->label);
	hw_result_set_number(result, HW_FACT_STARTED, hw_clock_ns(CLOCK_REALTIME));
	hw_result_set_text(result, HW_FACT_HOST, host.nodename);
	note_cpus(result, options->pid);
	if (recording->rank->number != HW_NONE)
		note_rank(result, recording->rank);
	hw_result_set_number(result, HW_FACT_STARTS_PAUSED, options->steering.starts_paused);
	hw_result_set_number(result, HW_FACT_PAUSES_BY_THREAD, options->steering.pauses_by_thread);
	hw_result_set_number(result, HW_FACT_LOCK_STATS, options->lock_stats);
	recording->collector.inbox->channel->counts_holds = options->lock_stats;
	hw_result_set_number(result, HW_FACT_CONTROL_KEY, recording->collector.inbox->channel->key);
	if (recording->why_no_runtime)
		hw_result_warn(result,
			       "%s, so tasks, pauses, joins and who held locks went unseen.",
			       recording->why_no_runtime);
	recording->stolen_before_ns = hw_proc_stolen_ns();
}

/** Names the processes that run on, and returns the CPU time that they have used. */
static uint64_t note_survivors(struct recording *recording)
{
	enum { MAX_NAMED = 8 };
	HW_AUTO_FREE hw_ids pids = {0};
	hw_watch_processes(&recording->collector.watch, &pids);
	HW_AUTO_FREE hw_buffer names = {0};
	uint64_t cpu_ns = 0;
	size_t count = 0;
	hw_vec_each(pid, &pids) {
		struct hw_proc_status status;
		if (!hw_proc_status(*pid, &status))
			continue;
		cpu_ns += status.cpu_ns;
		if (++count <= MAX_NAMED)
			hw_buffer_printf(&names, "%s%s (%u)", count > 1 ? ", " : "", status.name,
					 *pid);
	}
	if (count > MAX_NAMED)
		hw_buffer_printf(&names, " and %zu more", count - MAX_NAMED);
	if (count)
		hw_result_warn(&recording->result,
			       "Still running when the recording ended, and left to run on: %s.",
			       hw_buffer_text(&names));
	return cpu_ns;
}

static int exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void note_commands_end(struct recording *recording)
{
	struct hw_result *result = &recording->result;
	int status = recording->collector.wait_status;
	hw_result_set_number(result, HW_FACT_EXIT_STATUS, (uint64_t)exit_status_of(status));
	hw_result_set_number(result, HW_FACT_EXIT_SIGNAL,
			     WIFSIGNALED(status) ? (uint64_t)WTERMSIG(status) : 0);
	hw_add_itt_hints(&recording->scribe);
}

static void note_end(struct recording *recording)
{
	struct hw_result *result = &recording->result;
	const struct hw_collector *collector = &recording->collector;
	hw_result_set_number(result, HW_FACT_RECORDED_UNTIL,
			     hw_scribe_time(&recording->scribe, collector->ended_at));
	if (collector->command_ended_at)
		note_commands_end(recording);
	if (collector->ended_at == collector->steering.stop_at) {
		hw_result_set_number(result, HW_FACT_STOPPED, !recording->attachment.has_exited);
	} else {
		hw_result_set_number(result, HW_FACT_STOLEN,
				     hw_proc_stolen_ns() - recording->stolen_before_ns);
		hw_result_set_number(result, HW_FACT_CPU_TOTAL,
				     recording->scribe.reaped_cpu_ns + note_survivors(recording));
	}
	if (!result->threads.count)
		hw_result_warn(result, "Nothing was recorded: the kernel lets no one profile a "
				       "set-user-ID or unreadable program.");
	if (recording->attachment.out_of_reach)
		hw_result_warn(result,
			       "%u of the process's descendants are privileged or not dumpable, "
			       "and were left out. Run hotwait as root to have them.",
			       recording->attachment.out_of_reach);
	if (collector->watch.refused)
		hw_result_warn(result,
			       "The kernel would not show where some threads were blocked, so "
			       "their waits are under [short waits] or [unrecorded]. The program "
			       "is not dumpable, or `hotwait doctor` says what to allow.");
	hw_engine_note_end(&recording->engine, collector->inbox->channel, result);
	hw_result_set_number(result, HW_FACT_LOST_NOTES, collector->inbox->channel->lost);
}

static void name_locations(struct recording *recording)
{
	HW_AUTO_VEC(int) fds = {0};
	hw_vec_each(module, &recording->scribe.modules.open)
		hw_vec_push(&fds, module->fd);
	struct hw_naming_options naming = recording->options->naming;
	naming.fds = fds.at;
	hw_name_locations(&recording->result, &naming);
}

/** Does all that can fail while the command has not yet started. It is 0 to attach. */
static struct hw_error *prepare(struct recording *recording, pid_t command)
{
	struct hw_collector *collector = &recording->collector;
	if (command ? !hw_relay_init(collector->relay, command)
		    : !hw_relay_init_alone(collector->relay))
		return hw_error_os(errno, "cannot take signals");
	raise_descriptor_limit();
	const struct hw_record_options *options = recording->options;
	bool is_hidden =
		!command && options->engine == HW_ENGINE_AUTO && !hw_proc_may_profile(options->pid);
	struct hw_error *err =
		hw_engine_init(&recording->engine, is_hidden ? HW_ENGINE_TIMER : options->engine,
			       command, options->rate_hz, collector);
	if (!err && collector->attachment && !recording->engine.is_timer)
		err = hw_attachment_open(collector->attachment, collector->perf);
	if (err)
		return err;
	note_start(recording);
	hw_scribe_init(&recording->scribe, &recording->result, hw_now_ns(),
		       recording->engine.period_ns, recording->runtime_path);
	recording->scribe.finds_ranks = recording->rank->number == HW_NONE;
	hw_engine_begin(&recording->engine, command, command ? options->command[0] : NULL,
			&recording->scribe, collector);
	if (collector->attachment)
		collector->first_batch =
			hw_attachment_begin(collector->attachment, collector->perf,
					    collector->census, recording->scribe.origin);
	hw_steering_init(&collector->steering, &recording->options->steering, collector->inbox,
			 recording->scribe.origin);
	recording->writer = hw_writer_create(recording->output.fd, &recording->result);
	return hw_worker_create(&recording->scribe, recording->writer, &collector->worker);
}

static struct hw_error *attach(struct recording *recording)
{
	recording->attachment.pid = recording->options->pid;
	recording->collector.attachment = &recording->attachment;
	struct hw_error *err = hw_attachment_check(recording->options->pid);
	if (!err)
		err = hw_inbox_create(&recording->collector.inbox);
	if (!err)
		err = prepare(recording, 0);
	if (!err && recording->options->on_ready)
		recording->options->on_ready();
	return err;
}

static struct hw_error *start(struct recording *recording, int *exit_status)
{
	const struct hw_record_options *options = recording->options;
	struct hw_error *err = hw_inbox_create(&recording->collector.inbox);
	struct hw_launch launch;
	if (!err)
		err = hw_launch_prepare(&launch, options->command,
					recording->why_no_runtime ? NULL : recording->runtime_path,
					recording->collector.inbox->address);
	if (err)
		return err;
	err = prepare(recording, launch.pid);
	if (err) {
		hw_launch_cancel(&launch);
		return err;
	}
	if (options->on_ready)
		options->on_ready();
	int cause = hw_launch_release(&launch);
	if (!cause)
		return NULL;
	hw_worker_finish(recording->collector.worker);
	bool missing = cause == ENOENT || cause == ENOTDIR;
	*exit_status = missing ? HW_EXIT_NOT_FOUND : HW_EXIT_CANNOT_RUN;
	return hw_error_os(cause, "cannot run %s", options->command[0]);
}

static struct hw_error *run(struct recording *recording, struct hw_recorded *ret)
{
	struct hw_collector *collector = &recording->collector;
	hw_release_standard_streams();
	hw_writer_flush(recording->writer);
	hw_collector_run(&recording->collector);
	hw_progress_begin("unwinding the last stacks", 0);
	collector->inbox->channel->closed = true;
	hw_perf_deinit(collector->perf);
	hw_worker_finish(collector->worker);
	hw_jit_finish(&recording->scribe.jit);
	note_end(recording);
	// From here on, a file that Ctrl-C cuts short lacks only names, which a reader can look up.
	hw_writer_flush(recording->writer);
	if (collector->command_ended_at || collector->attachment)
		hw_relay_deinit(collector->relay);
	name_locations(recording);
	struct hw_error *err = hw_writer_finish(recording->writer);
	if (err)
		return hw_error_wrap(err, "writing %s", recording->output.path);
	ret->exit_status = exit_status_of(collector->wait_status);
	return NULL;
}

static const char *why_no_runtime(const struct recording *recording)
{
	if (recording->options->pid)
		return "hotwait attached to a running process";
	if (!hw_proc_is_mounted())
		return "/proc is not mounted";
	if (!recording->runtime_path)
		return "hotwait's runtime library is not installed beside it, or does not load";
	if (hw_is_foreign_command(recording->options->command[0]))
		return "The program does not run on 64-bit glibc";
	return NULL;
}

struct hw_error *hw_record(const struct hw_record_options *options, struct hw_recorded *ret)
{
	*ret = (struct hw_recorded){.exit_status = HW_EXIT_FAILED};
	ret->rank = options->pid ? (struct hw_own_rank){.number = HW_NONE} : hw_find_own_rank();
	struct recording recording = {
		.options = options, .rank = &ret->rank, .collector.relay = &ret->relay};
	struct hw_error *err =
		hw_output_open(&recording.output, options->output, options->force, &ret->rank);
	if (err)
		return err;
	recording.runtime_path = hw_find_runtime();
	recording.why_no_runtime = why_no_runtime(&recording);
	err = options->pid ? attach(&recording) : start(&recording, &ret->exit_status);
	if (err) {
		hw_output_abandon(&recording.output);
		if (ret->relay.command)
			hw_relay_deinit(&ret->relay);
	} else {
		err = run(&recording, ret);
		close(recording.output.fd);
		if (recording.output.folder)
			ret->ranks_done =
				hw_job_folder_sign_off(recording.output.folder, &ret->rank);
		ret->path = recording.output.folder ? recording.output.folder
						    : hw_move(recording.output.path);
		free(recording.output.path);
	}
	hw_progress_begin(NULL, 0);
	hw_engine_deinit(&recording.engine);
	hw_steering_deinit(&recording.collector.steering,
			   err ? "stopped, but the result is cut short"
			       : "stopped, and the result is whole");
	hw_batch_destroy(recording.collector.first_batch);
	hw_attachment_deinit(&recording.attachment);
	hw_watch_deinit(&recording.collector.watch);
	hw_inbox_destroy(recording.collector.inbox);
	hw_writer_destroy(recording.writer);
	hw_scribe_deinit(&recording.scribe);
	hw_result_deinit(&recording.result);
	free(recording.runtime_path);
	return err;
}

void hw_record_await(struct hw_recorded *recorded)
{
	if (!recorded->relay.command)
		return;
	int status = exit_status_of(hw_relay_await(&recorded->relay));
	hw_relay_deinit(&recorded->relay);
	if (recorded->exit_status != HW_EXIT_FAILED)
		recorded->exit_status = status;
}
