/** @file Starts the command, suspended and in a job, with the runtime queued to be loaded. */
#pragma once
#include "base/error.h"
#include "record/windows/guard.h"

/** Starts zeroed. */
struct hw_launch {
	HANDLE job, process, thread;
	uint32_t pid, tid;
	const char *why_no_runtime; ///< The start of a sentence, or NULL if the program gets it.
};

/**
 * `runtime_path` may be NULL. `address` is the value for HW_CHANNEL_VARIABLE. On an error,
 * `*ret_status` is what hotwait is to exit with.
 */
HW_MUST_CHECK struct hw_error *hw_launch_prepare(struct hw_launch *launch, char *const *command,
						 const char *runtime_path, const char *address,
						 struct hw_guard *guard, int *ret_status);
void hw_launch_release(struct hw_launch *launch, struct hw_guard *guard);
/** In place of hw_launch_release. The command has then run none of its code. */
void hw_launch_cancel(struct hw_launch *launch);
/** The command runs on. */
void hw_launch_deinit(struct hw_launch *launch);
