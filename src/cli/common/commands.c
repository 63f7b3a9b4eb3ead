#include "cli/common/commands.h"

#include "cli/common/progress.h"
#include "report/terminal.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static bool stdout_has_no_reader(void)
{
	struct pollfd output = {.fd = STDOUT_FILENO};
	return poll(&output, 1, 0) == 1 && output.revents & (POLLERR | POLLHUP);
}

int hw_fail(struct hw_error *err, int status)
{
	hw_progress_hide();
	if (err->os_errno == EPIPE && stdout_has_no_reader()) {
		// As under `| head`, where a caller that ignores the signal has passed that on.
		signal(SIGPIPE, SIG_DFL);
		raise(SIGPIPE);
	}
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_print_line(&terminal, HW_PLAIN_INK, "hotwait: %s", err->message);
	hw_error_destroy(err);
	return status;
}

int hw_finish_output(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return 0;
	return hw_fail(hw_error_os(errno, "cannot write the output"), HW_EXIT_ERROR);
}
