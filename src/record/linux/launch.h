/** @file Starts the command in two steps, so that its events can be opened in between. */
#pragma once
#include "base/error.h"

#include <sys/types.h>

struct hw_launch {
	pid_t pid;
	int socket; ///< Tells the child to go on, and brings back exec's errno.
};

/**
 * Our runtime library, found from this executable's own place. The caller frees it. If it is NULL,
 * `ret_fault` says why, in a clause.
 */
char *hw_find_runtime(const char **ret_fault);

/**
 * Forks a child that waits. It inherits signals and limits as they are now, so change them later.
 * `runtime_path` may be NULL.
 */
HW_MUST_CHECK struct hw_error *hw_launch_prepare(struct hw_launch *launch, char *const *command,
						 const char *runtime_path,
						 const char *channel_address);
/** Lets the child call exec. Returns 0, or exec's errno once the child is reaped. */
int hw_launch_release(struct hw_launch *launch);
/** Ends and reaps a child that was never released. */
void hw_launch_cancel(struct hw_launch *launch);
