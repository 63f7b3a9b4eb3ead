/** @file All that one recording holds, from its set-up to its end. */
#pragma once
#include "record/linux/session/engine.h"
#include "record/output/output.h"
#include "record/record.h"

struct hw_recording {
	const struct hw_record_options *options;
	char *runtime_path;
	const char *why_no_runtime; ///< The start of a sentence, or NULL if the program gets it.
	const struct hw_own_rank *rank;
	struct hw_output output;
	struct hw_result result;
	struct hw_writer *writer;
	struct hw_row_builder builder;
	struct hw_engine engine;
	struct hw_attachment attachment;
	struct hw_collector collector;
	uint64_t stolen_before_ns;
};

/** It has a command for as long as that runs, which may be longer than the recording. */
extern struct hw_forwarder hw_command_forwarder;

// These are its last steps, which lack of memory may have to take out of turn.

/** Sees that the file has a name, closes it, and sets `path` and `ranks_done`. */
HW_MUST_CHECK struct hw_error *hw_close_result(struct hw_recording *recording,
					       struct hw_recorded *ret);
/** If the command still runs, waits for it and takes its status, unless hotwait has failed. */
void hw_await_command(struct hw_recorded *recorded);
