#include "record/record.h"

#include "base/os/path.h"
#include "base/progress.h"
#include "record/windows/interruptions.h"
#include "record/windows/remote.h"
#include "record/windows/session/collector.h"
#include "record/windows/session/run_facts.h"
#include "record/windows/target.h"

/** Each sample stops a thread, so there are fewer than on Linux. */
const uint32_t hw_usual_rate_hz = 250;

/** From hw_record to hw_record_await. `process` is NULL if hotwait has started none. */
static struct {
	HANDLE process;
	unsigned interruptions;
} command;

static struct hw_error *open_running_process(struct hw_launch *launch, uint32_t pid)
{
	*launch = (struct hw_launch){.process = OpenProcess(HW_PROCESS_RIGHTS, FALSE, pid),
				     .pid = pid,
				     .why_no_runtime = "hotwait attached to a running process"};
	if (!launch->process && GetLastError() != ERROR_INVALID_PARAMETER)
		return hw_error_advise(
			hw_error_windows(GetLastError(), "cannot attach to process %u", pid),
			"run hotwait as its user, and as an administrator if it is elevated");
	if (!launch->process || hw_has_ended(launch->process))
		return hw_error_new("there is no process %u", pid);
	if (pid == GetCurrentProcessId())
		return hw_error_new("process %u is hotwait itself", pid);
	if (hw_remote_is_32_bit(launch->process))
		return hw_error_new(
			"process %u is 32-bit, and hotwait profiles only 64-bit programs", pid);
	return NULL;
}

/** Does all that can fail while the command has not yet started. */
static struct hw_error *prepare(struct hw_recording *recording)
{
	const struct hw_record_options *options = recording->options;
	struct hw_channel_reader *reader = &recording->channel.reader;
	uint32_t period_ns = (uint32_t)(HW_SECOND / options->rate_hz);
	hw_windows_source_init(&recording->source, &recording->channel, &recording->guard,
			       recording->launch.job, period_ns);
	reader->channel->counts_holds = options->lock_stats;
	struct hw_row_builder *builder = &recording->builder;
	hw_row_builder_init(builder, &recording->result, &hw_windows_target, hw_now_ns(), period_ns,
			    recording->runtime_path);
	builder->calls.known_stacks = reader->channel->known_stacks;
	builder->has_only_timer = true;
	hw_note_start(recording);
	hw_pause_control_init(&recording->control, &options->schedule, reader, recording->output.fd,
			      builder->origin);
	recording->writer = hw_writer_create(recording->output.fd, &recording->result);
	size_t room = hw_budget_begin(&reader->budget, hw_room_now);
	if (!room)
		return hw_error_new("too little memory to record; %s", hw_room_now().remedy);
	struct hw_error *err =
		hw_worker_create(builder, recording->writer, &reader->budget, &recording->worker);
	if (!err)
		hw_worker_fit(recording->worker, room);
	return err;
}

static struct hw_error *set_up(struct hw_recording *recording, int *exit_status)
{
	const struct hw_record_options *options = recording->options;
	struct hw_error *err =
		options->pid ? open_running_process(&recording->launch, options->pid) : NULL;
	if (err || (err = hw_windows_channel_init(&recording->channel)) ||
	    (err = hw_guard_start(&recording->guard, recording->channel.reader.name, options->pid)))
		return err;
	if (!options->pid &&
	    (err = hw_launch_prepare(&recording->launch, options->command, recording->runtime_path,
				     recording->channel.address, &recording->guard, exit_status)))
		return err;
	if ((err = prepare(recording)) && !options->pid)
		hw_launch_cancel(&recording->launch);
	return err;
}

/** Returns the first batch. */
static struct hw_batch *begin(struct hw_recording *recording)
{
	struct hw_launch *launch = &recording->launch;
	struct hw_roster *roster = &recording->source.roster;
	struct hw_batch *batch = hw_new(struct hw_batch);
	uint64_t origin = roster->not_before = recording->source.last_round =
		recording->builder.origin;
	if (recording->options->on_ready)
		recording->options->on_ready();
	if (recording->options->pid) {
		hw_admit_process(roster, launch->pid, origin, batch);
		return batch;
	}
	hw_roster_admit(roster, (struct hw_birth){launch->pid, launch->tid, 0, origin}, batch);
	hw_launch_release(launch, &recording->guard);
	return batch;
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

static struct hw_error *run(struct hw_recording *recording, struct hw_recorded *ret)
{
	hw_collect(recording, begin(recording));
	recording->channel.reader.channel->closed = true;
	hw_guard_dismiss(&recording->guard);
	hw_progress_begin("unwinding the last stacks", 0);
	hw_worker_finish(&recording->worker);
	hw_jit_finish(&recording->builder.jit);
	hw_note_end(recording);
	hw_writer_flush(recording->writer);
	if (!recording->options->pid)
		command.process = hw_move(recording->launch.process);
	name_locations(recording);
	struct hw_error *err = hw_writer_finish(recording->writer);
	if (err)
		return hw_error_wrap(err, "writing %s", recording->output.path);
	ret->exit_status = 0;
	ret->path = hw_strdup(recording->output.path);
	return NULL;
}

static void destroy(struct hw_recording *recording)
{
	hw_windows_source_deinit(&recording->source);
	hw_guard_dismiss(&recording->guard);
	hw_launch_deinit(&recording->launch);
	hw_windows_channel_deinit(&recording->channel);
	hw_writer_destroy(recording->writer);
	hw_row_builder_deinit(&recording->builder);
	hw_result_deinit(&recording->result);
	hw_arena_deinit(&recording->arena);
	free(recording->runtime_path);
	free(recording);
}

struct hw_error *hw_record(const struct hw_record_options *options, struct hw_recorded *ret)
{
	*ret = (struct hw_recorded){
		.options = options, .exit_status = HW_EXIT_FAILED, .rank.number = HW_NONE};
	hw_take_interruptions();
	command.interruptions = hw_interruption_count();
	if (options->engine == HW_ENGINE_PERF)
		return hw_error_new("Windows has no perf events; leave out --engine");
	struct hw_recording *recording = hw_new(struct hw_recording);
	recording->options = options;
	recording->interruptions = command.interruptions;
	recording->runtime_path = hw_path_beside_us(HW_RUNTIME_FILE);
	if (!hw_path_exists(recording->runtime_path))
		free(hw_move(recording->runtime_path));
	struct hw_error *err =
		hw_output_open(&recording->output, options->output, options->force, &ret->rank);
	if (!err && (err = set_up(recording, &ret->exit_status)))
		hw_output_abandon(&recording->output);
	err = err ? err : run(recording, ret);
	hw_output_close(&recording->output);
	hw_progress_begin(NULL, 0);
	hw_pause_control_deinit(&recording->control, err ? "stopped, but the result is cut short"
							 : "stopped, and the result is whole");
	destroy(recording);
	return err;
}

void hw_record_await(struct hw_recorded *recorded)
{
	DWORD status;
	if (command.process && WaitForSingleObject(command.process, INFINITE) == WAIT_OBJECT_0 &&
	    GetExitCodeProcess(command.process, &status) && recorded->exit_status != HW_EXIT_FAILED)
		recorded->exit_status = (int)status;
	hw_close_handlep(&command.process);
	recorded->was_interrupted = hw_interruption_count() != command.interruptions;
	hw_leave_interruptions();
}
