#include "record/record.h"

#include "base/clock.h"
#include "base/progress.h"
#include "record/linux/free_memory.h"
#include "record/linux/launch.h"
#include "record/linux/namespaces.h"
#include "record/linux/proc.h"
#include "record/linux/session/out_of_memory.h"
#include "record/linux/session/run_facts.h"
#include "record/linux/target.h"
#include "result/masking.h"
#include "wire/linux/preload.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

const uint32_t hw_usual_rate_hz = 1000;

/** We keep every binary open, and an event on every CPU. */
static void raise_descriptor_limit(void)
{
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

static void name_locations(struct hw_recording *recording)
{
	HW_AUTO_VEC(int) fds = {0};
	hw_vec_each(module, &recording->builder.modules.open)
		hw_vec_push(&fds, module->fd);
	struct hw_naming_options naming = recording->options->naming;
	naming.fds = fds.at;
	hw_name_locations(&recording->result, &naming);
}

/** The error is the same for a lack of memory and for a limit on processes. */
static const char *remedy_for_no_thread(void)
{
	pthread_attr_t usual;
	size_t stack_size = 0;
	pthread_attr_init(&usual);
	pthread_attr_getstacksize(&usual, &stack_size);
	pthread_attr_destroy(&usual);
	struct hw_room room = hw_room_now();
	return room.left <= stack_size ? room.remedy
				       : "raise the limit on processes, which counts threads too";
}

/** Does all that can fail while the command has not yet started. It is 0 to attach. */
static struct hw_error *prepare(struct hw_recording *recording, pid_t command)
{
	struct hw_collector *collector = &recording->collector;
	if (command ? !hw_forwarder_init(collector->forwarder, command)
		    : !hw_forwarder_init_alone(collector->forwarder))
		return hw_error_os(errno, "cannot take signals");
	hw_start_noting_stops();
	raise_descriptor_limit();
	hw_room_yield_to_program();
	const struct hw_record_options *options = recording->options;
	struct hw_error *err = hw_engine_init(&recording->engine, options->engine, command,
					      options->rate_hz, collector);
	if (!err && collector->attachment)
		err = hw_attachment_check_worth(options->pid, recording->engine.is_timer
								      ? &recording->engine.refusal
								      : NULL);
	if (!err && collector->attachment && !recording->engine.is_timer)
		err = hw_attachment_open(collector->attachment, &recording->engine.perf);
	if (err)
		return err;
	collector->reader->channel->counts_holds = options->lock_stats;
	hw_note_start(recording);
	hw_row_builder_init(&recording->builder, &recording->result, &hw_linux_target, hw_now_ns(),
			    recording->engine.period_ns, recording->runtime_path);
	recording->builder.calls.known_stacks = collector->reader->channel->known_stacks;
	collector->census.runtime_path = recording->why_no_runtime ? NULL : recording->runtime_path;
	recording->builder.is_attached = collector->attachment;
	if (!options->keep_arguments)
		hw_find_secret_values(environ, &recording->builder.secrets);
	recording->builder.finds_ranks = recording->rank->number == HW_NONE;
	hw_engine_begin(&recording->engine, command, command ? options->command[0] : NULL,
			&recording->builder, collector);
	if (collector->attachment)
		collector->first_batch = hw_attachment_begin(
			collector->attachment, &recording->engine.perf,
			recording->engine.is_timer ? &recording->engine.poller : NULL,
			recording->builder.origin);
	hw_pause_control_init(&collector->control, &recording->options->schedule, collector->reader,
			      recording->output.fd, recording->builder.origin);
	recording->writer = hw_writer_create(recording->output.fd, &recording->result);
	struct hw_memory_budget *budget = &collector->reader->budget;
	err = hw_worker_create(&recording->builder, recording->writer, budget, &collector->worker);
	if (err)
		return hw_error_advise(err, "%s", remedy_for_no_thread());
	size_t room = hw_budget_begin(budget, hw_room_now);
	hw_worker_fit(collector->worker, room);
	if (room)
		return NULL;
	hw_worker_finish(&collector->worker);
	return hw_error_new("too little memory to record; %s", hw_room_now().remedy);
}

static struct hw_error *attach(struct hw_recording *recording)
{
	recording->attachment.pid = recording->options->pid;
	recording->collector.watch.is_of_strangers = true;
	recording->collector.attachment = &recording->attachment;
	struct hw_error *err = hw_attachment_check(recording->options->pid);
	if (!err)
		err = hw_channel_reader_create(&recording->collector.reader);
	if (!err)
		err = prepare(recording, 0);
	if (err || !recording->options->on_ready)
		return err;
	if (*recording->engine.refusal.why) { // The user may be about to wait long for this result.
		HW_AUTO_FREE char *warning = hw_engine_explain(&recording->engine, false);
		recording->options->tell(warning);
	}
	recording->options->on_ready();
	return NULL;
}

static struct hw_error *start(struct hw_recording *recording, int *exit_status)
{
	const struct hw_record_options *options = recording->options;
	struct hw_error *err = hw_channel_reader_create(&recording->collector.reader);
	struct hw_launch launch;
	if (!err)
		err = hw_launch_prepare(&launch, options->command,
					recording->why_no_runtime ? NULL : recording->runtime_path,
					hw_linux_channel(recording->collector.reader)->address);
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
	hw_worker_finish(&recording->collector.worker);
	bool missing = cause == ENOENT || cause == ENOTDIR;
	*exit_status = missing ? HW_EXIT_NOT_FOUND : HW_EXIT_CANNOT_RUN;
	HW_AUTO_FREE char *name = hw_mask_command(options->command[0]); // As in `TOKEN=x program`.
	return hw_error_os(cause, "cannot run %s", name);
}

/** Returns whether it was lack of memory that ended the recording. */
static bool note_dropped(struct hw_recording *recording)
{
	const struct hw_collector *collector = &recording->collector;
	unsigned dropped = collector->reader->budget.dropped;
	if (collector->ended_at != collector->control.stop_at)
		dropped &= ~(unsigned)HW_DROPPED_REST;
	if (dropped)
		hw_result_set_number(&recording->result, HW_FACT_DROPPED, dropped);
	return dropped & HW_DROPPED_REST;
}

/** Naming can use the room. */
static void free_what_collected(struct hw_recording *recording)
{
	hw_channel_reader_destroy(hw_move(recording->collector.reader));
	hw_sync_sink_deinit(&recording->builder.syncs);
	hw_call_sink_deinit(&recording->builder.calls);
	hw_stacks_deinit(&recording->builder.stacks);
}

static struct hw_error *run(struct hw_recording *recording, struct hw_recorded *ret)
{
	struct hw_collector *collector = &recording->collector;
	hw_last_resort_enter(HW_COLLECTING, recording, ret);
	hw_release_standard_streams();
	hw_writer_flush(recording->writer);
	hw_collector_run(&recording->collector);
	hw_progress_begin("unwinding the last stacks", 0);
	hw_collector_stop(collector);
	hw_worker_finish(&collector->worker);
	hw_jit_finish(&recording->builder.jit);
	hw_note_end(recording);
	bool lacked_memory = note_dropped(recording);
	// From here on, a file that Ctrl-C cuts short lacks only names, which a reader can look up.
	hw_writer_flush(recording->writer);
	hw_last_resort_enter(HW_NAMING, recording, ret);
	ret->exit_status = hw_exit_status_of(collector->wait_status);
	if (collector->command_ended_at || collector->attachment)
		hw_forwarder_deinit(collector->forwarder);
	free_what_collected(recording);
	if (lacked_memory) { // What is left may be the program's, so it goes first.
		hw_progress_begin(NULL, 0);
		hw_pause_control_deinit(&collector->control,
					"stopped, as hotwait ran out of memory");
		malloc_trim(0);
		hw_await_command(ret);
	}
	name_locations(recording);
	struct hw_error *err = hw_writer_finish(recording->writer);
	hw_last_resort_enter(HW_CLOSING, recording, ret);
	if (!err)
		return NULL;
	ret->exit_status = HW_EXIT_FAILED;
	return hw_error_wrap(err, "writing %s", recording->output.path);
}

static struct hw_error *run_and_close(struct hw_recording *recording, struct hw_recorded *ret)
{
	struct hw_error *err = run(recording, ret);
	struct hw_error *unsaved = hw_close_result(recording, ret);
	if (!unsaved)
		return err;
	ret->exit_status = HW_EXIT_FAILED;
	hw_error_destroy(err);
	return unsaved;
}

/** Tells whoever asked us to stop. */
static void take_leave(struct hw_pause_control *control, const struct hw_recorded *recorded,
		       bool failed)
{
	HW_AUTO_FREE char *where = !failed && recorded->was_moved
					   ? hw_format(", and saved as %s", recorded->path)
					   : hw_strdup("");
	HW_AUTO_FREE char *farewell = hw_format(
		"stopped, %s%s", failed ? "but the result is cut short" : "and the result is whole",
		where);
	hw_pause_control_deinit(control, farewell);
}

/** `fault` is the library's own, if it has one. */
static const char *why_no_runtime(const struct hw_recording *recording, const char *fault)
{
	if (recording->options->pid)
		return "hotwait attached to a running process";
	if (!hw_proc_is_mounted())
		return "/proc is not mounted";
	if (!recording->runtime_path)
		return fault;
	if (hw_is_foreign_command(recording->options->command[0]))
		return "The program does not run on 64-bit glibc";
	return NULL;
}

struct hw_error *hw_record(const struct hw_record_options *options, struct hw_recorded *ret)
{
	*ret = (struct hw_recorded){.options = options, .exit_status = HW_EXIT_FAILED};
	if (hw_proc_is_anothers())
		return hw_error_new("/proc shows the processes of another pid namespace; mount "
				    "this one's, as `unshare --mount-proc` does");
	hw_fit_memory_limit();
	hw_room_init();
	ret->rank = options->pid ? (struct hw_own_rank){.number = HW_NONE} : hw_find_own_rank();
	struct hw_recording recording = {.options = options,
					 .rank = &ret->rank,
					 .output.fd = -1,
					 .collector.forwarder = &hw_command_forwarder};
	hw_last_resort_enter(HW_SETTING_UP, &recording, ret);
	struct hw_error *err =
		hw_output_open(&recording.output, options->output, options->force, &ret->rank);
	if (err) {
		hw_last_resort_leave();
		return err;
	}
	recording.output.owns_folder = options->owns_folder;
	const char *fault;
	recording.runtime_path = hw_find_runtime(&fault);
	recording.why_no_runtime = why_no_runtime(&recording, fault);
	err = options->pid ? attach(&recording) : start(&recording, &ret->exit_status);
	if (err) {
		hw_last_resort_leave();
		hw_output_abandon(&recording.output);
		if (hw_command_forwarder.command)
			hw_forwarder_deinit(&hw_command_forwarder);
	} else {
		err = run_and_close(&recording, ret);
	}
	hw_last_resort_enter(HW_CLOSING, NULL, ret);
	hw_progress_begin(NULL, 0);
	hw_collector_stop(&recording.collector);
	hw_engine_deinit(&recording.engine);
	take_leave(&recording.collector.control, ret, err);
	hw_batch_destroy(recording.collector.first_batch);
	hw_attachment_deinit(&recording.attachment);
	hw_watch_deinit(&recording.collector.watch);
	hw_cpu_watch_deinit(&recording.collector.cpus);
	hw_census_deinit(&recording.collector.census);
	hw_channel_reader_destroy(recording.collector.reader);
	hw_writer_destroy(recording.writer);
	hw_row_builder_deinit(&recording.builder);
	hw_result_deinit(&recording.result);
	free(recording.runtime_path);
	return err;
}

void hw_record_await(struct hw_recorded *recorded)
{
	hw_await_command(recorded);
	hw_last_resort_leave();
}
