/** @file All that one recording holds, from its set-up to its end. */
#pragma once
#include "record/common/pause_control.h"
#include "record/output/output.h"
#include "record/rows/worker.h"
#include "record/windows/launch.h"
#include "record/windows/source.h"

struct hw_recording {
	const struct hw_record_options *options;
	struct hw_arena arena;
	char *runtime_path; ///< NULL if it is missing.
	struct hw_output output;
	struct hw_result result;
	struct hw_writer *writer;
	struct hw_row_builder builder;
	struct hw_worker *worker;
	struct hw_windows_channel channel;
	struct hw_guard guard;
	struct hw_launch launch; ///< Under --pid, it has only a process.
	struct hw_windows_source source;
	struct hw_pause_control control;

	unsigned interruptions;	       ///< How many there had been at the start.
	unsigned interruptions_at_end; ///< And when the command ended.
	uint64_t command_ended_at;     ///< 0 while it runs.
	uint64_t ended_at;	       ///< When the recording did.
};
