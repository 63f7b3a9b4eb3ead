#include "cli/common/exit.h"

#include "base/os/signals.h"
#include "cli/common/progress.h"
#include "report/terminal.h"

#include <errno.h>

int hw_fail(struct hw_error *err, int status)
{
	hw_progress_hide();
	if (err->os_errno == EPIPE)
		hw_end_if_output_unread();
	struct hw_terminal terminal = hw_terminal_for(stderr);
	hw_print_line(&terminal, HW_PLAIN_INK, "hotwait: %s", err->message);
	hw_error_destroy(err);
	return status;
}

int hw_finish_output(void)
{
	if (fflush(stdout) == 0 && !ferror(stdout))
		return 0;
	struct hw_error *err = hw_error_os(errno, "cannot write the output");
	hw_progress_hide();
	hw_end_if_output_unread(); // Microsoft's C library does not always say EPIPE.
	return hw_fail(err, HW_EXIT_ERROR);
}
