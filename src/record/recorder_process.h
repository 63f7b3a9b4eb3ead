/** @file A process can record only once, so each run of a series has a recorder of its own. */
#pragma once
#include "base/error.h"

struct hw_recorder_process {
	int (*run)(void *context); ///< Returns the process's exit status.
	void *context;
	bool has_no_input;
	/** If not negative, its standard error; standard output is then thrown away. */
	int errors_fd;
};

struct hw_recorder_end {
	int exit_status;
	int ending_signal;    ///< One that asked hotwait to end meanwhile, and was passed on; or 0.
	bool was_interrupted; ///< By Ctrl-C.
};

/** Waits for it, and passes signals on to it meanwhile. The caller must have no other thread. */
HW_MUST_CHECK struct hw_error *hw_run_recorder_process(const struct hw_recorder_process *process,
						       struct hw_recorder_end *ret);

/** Where standard input stands, if it is a file or a device that can be read again; else -1. */
int64_t hw_input_position(void);
void hw_rewind_input(int64_t position);
