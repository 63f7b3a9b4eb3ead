#include "record/linux/session/out_of_memory.h"

#include "record/linux/free_memory.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static struct {
	_Atomic enum hw_recording_phase phase;
	struct hw_recording *recording; ///< NULL while the summary is made.
	struct hw_recorded *recorded;
	void *_Atomic reserve; ///< Freed to make room for the last steps.
} state;

static void release_reserve(void)
{
	free(atomic_exchange(&state.reserve, NULL));
}

static void stop_collecting(void)
{
	if (!state.recording)
		return;
	struct hw_collector *collector = &state.recording->collector;
	hw_collector_stop(collector);
	if (collector->worker)
		hw_worker_halt(collector->worker);
}

static void end_file(void)
{
	struct hw_recording *recording = state.recording;
	if (!recording || state.phase == HW_CLOSING)
		return;
	const struct hw_collector *collector = &recording->collector;
	bool is_whole = state.phase == HW_NAMING;
	unsigned dropped = is_whole ? 0 : collector->reader->budget.dropped | HW_DROPPED_REST;
	if (!is_whole)
		state.recorded->exit_status = hw_exit_status_of(collector->wait_status);
	if (!hw_writer_give_up(recording->writer, dropped))
		state.recorded->exit_status = HW_EXIT_FAILED;
	hw_pause_control_deinit(&recording->collector.control,
				"stopped, as hotwait ran out of memory");
}

static void await_command(void)
{
	// The collector may have reaped it already.
	if (state.recording && state.recording->collector.command_ended_at &&
	    hw_command_forwarder.command)
		hw_forwarder_deinit(&hw_command_forwarder);
	hw_await_command(state.recorded);
}

static void close_file(void)
{
	if (!state.recording || state.recorded->path)
		return;
	struct hw_error *err = hw_close_result(state.recording, state.recorded);
	if (err) {
		state.recorded->exit_status = HW_EXIT_FAILED;
		state.recorded->options->tell(err->message);
	}
}

static void tell_where(void)
{
	const char *path = state.recorded->path;
	if (!path && state.recording) // There was no memory to look for it, either.
		path = state.recording->output.path;
	char sentence[PATH_MAX + 128];
	snprintf(sentence, sizeof(sentence), "%s.%s%s%s",
		 state.phase == HW_COLLECTING ? "running out of memory ended the recording early"
		 : state.phase == HW_NAMING
			 ? "too little memory to store names, so reports will need the binaries"
			 : "too little memory for a summary",
		 path ? " Saved " : "", path ? path : "", path ? "." : "");
	state.recorded->options->tell(sentence);
}

static void last_resort(void)
{
	static void (*const steps[])(void) = {stop_collecting, end_file, await_command, close_file,
					      tell_where};
	static atomic_bool is_taken;
	static _Thread_local bool is_ours;
	static size_t next;
	if (state.phase == HW_SETTING_UP) {
		if (!atomic_exchange(&is_taken, true)) {
			release_reserve();
			hw_output_abandon(&state.recording->output);
		}
		return;
	}
	hw_worker_leave_to_collector(release_reserve);
	while (!is_ours && atomic_exchange(&is_taken, true))
		pause();
	is_ours = true;
	static const struct hw_memory_guard lenient = {.last_resort = last_resort};
	hw_guard_memory(&lenient);
	release_reserve();
	// A step that runs out of memory itself comes back here, and the next is taken.
	while (next < HW_COUNT(steps))
		steps[next++]();
	_exit(state.recorded->options->conclude(state.recorded));
}

void hw_last_resort_enter(enum hw_recording_phase phase, struct hw_recording *recording,
			  struct hw_recorded *recorded)
{
	enum { RESERVE_SIZE = 1 << 20 };
	static const struct hw_memory_guard guard = {last_resort, hw_room_admits};
	state.recording = recording;
	state.recorded = recorded;
	state.phase = phase;
	if (phase == HW_SETTING_UP) {
		hw_guard_memory(&guard);
		state.reserve = hw_realloc(NULL, RESERVE_SIZE, 1);
	}
}

void hw_last_resort_leave(void)
{
	hw_guard_memory(NULL);
	release_reserve();
	state.recorded = NULL;
}
