/** @file Windows has no fork, and needs none here: a process there can record again and again. */
#include "record/recorder_process.h"

#include "base/os/file.h"
#include "record/windows/interruptions.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdio.h>

enum { STANDARD_COUNT = 3 };

struct hw_error *hw_run_recorder_process(const struct hw_recorder_process *process,
					 struct hw_recorder_end *ret)
{
	fflush(NULL);
	hw_cleanup(hw_closep) int nothing = _open("NUL", _O_RDWR | _O_BINARY | _O_NOINHERIT);
	bool is_quiet = process->errors_fd >= 0;
	const int lent[STANDARD_COUNT] = {process->has_no_input ? nothing : -1,
					  is_quiet ? nothing : -1, process->errors_fd};
	int saved[STANDARD_COUNT];
	for (int fd = 0; fd < STANDARD_COUNT; fd++) {
		saved[fd] = lent[fd] < 0 ? -1 : hw_file_duplicate(fd);
		if (saved[fd] >= 0)
			hw_file_redirect(fd, lent[fd]);
	}
	hw_take_interruptions();
	unsigned before = hw_interruption_count();
	int status = process->run(process->context);
	bool was_interrupted = hw_interruption_count() != before;
	hw_leave_interruptions();
	fflush(NULL);
	for (int fd = 0; fd < STANDARD_COUNT; fd++) {
		if (saved[fd] >= 0)
			hw_file_redirect(fd, saved[fd]);
		hw_closep(&saved[fd]);
	}
	*ret = (struct hw_recorder_end){status, was_interrupted ? SIGINT : 0, was_interrupted};
	return NULL;
}

int64_t hw_input_position(void)
{
	struct hw_file_status status;
	return hw_file_status(0, &status) && status.kind == HW_FILE_REGULAR ? _telli64(0) : -1;
}

void hw_rewind_input(int64_t position)
{
	_lseeki64(0, position, SEEK_SET);
}
