#include "record/recorder_process.h"

#include "base/os/file.h"
#include "record/linux/session/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/** A forwarder changes these for good, and the next run's command would inherit that. */
static const int changed_signals[] = {SIGCHLD, SIGPIPE, SIGXFSZ};

struct signal_state {
	sigset_t mask;
	struct sigaction actions[HW_COUNT(changed_signals)];
};

static void save_signals(struct signal_state *ret)
{
	sigprocmask(SIG_SETMASK, NULL, &ret->mask);
	for (size_t i = 0; i < HW_COUNT(changed_signals); i++)
		sigaction(changed_signals[i], NULL, &ret->actions[i]);
}

static void restore_signals(const struct signal_state *state)
{
	for (size_t i = 0; i < HW_COUNT(changed_signals); i++)
		sigaction(changed_signals[i], &state->actions[i], NULL);
	sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

/** Until the forwarder takes them, one would end this process and leave the recorder running. */
static void hold_ending_signals(void)
{
	static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < HW_COUNT(numbers); i++)
		sigaddset(&set, numbers[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
}

static void set_streams(const struct hw_recorder_process *process)
{
	hw_cleanup(hw_closep) int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
	if (process->has_no_input)
		dup2(nothing, STDIN_FILENO);
	if (process->errors_fd >= 0) {
		dup2(nothing, STDOUT_FILENO);
		dup2(process->errors_fd, STDERR_FILENO);
	}
}

struct hw_error *hw_run_recorder_process(const struct hw_recorder_process *process,
					 struct hw_recorder_end *ret)
{
	struct signal_state before;
	save_signals(&before);
	signal(SIGCHLD, SIG_DFL); // If it was ignored, the child would vanish with its status.
	hold_ending_signals();
	fflush(NULL);
	pid_t child = fork();
	if (child == 0) {
		restore_signals(&before);
		set_streams(process);
		_exit(process->run(process->context));
	}
	struct hw_forwarder forwarder;
	if (child < 0 || !hw_forwarder_init(&forwarder, child)) {
		struct hw_error *err = hw_error_os(errno, "cannot start a process");
		restore_signals(&before);
		if (child > 0)
			waitpid(child, NULL, 0);
		return err;
	}
	int status = hw_forwarder_await(&forwarder);
	hw_forwarder_deinit(&forwarder);
	restore_signals(&before);
	*ret = (struct hw_recorder_end){hw_exit_status_of(status), forwarder.ending_signal,
					forwarder.was_interrupted};
	return NULL;
}

int64_t hw_input_position(void)
{
	return lseek(STDIN_FILENO, 0, SEEK_CUR);
}

void hw_rewind_input(int64_t position)
{
	lseek(STDIN_FILENO, position, SEEK_SET);
}
