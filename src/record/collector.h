/** @file The loop that runs while the program does: it drains rings, looks at threads and reaps. */
#pragma once
#include "record/inbox.h"
#include "record/perf.h"
#include "record/steering.h"
#include "record/worker.h"

struct hw_collector {
	struct hw_perf *perf;
	struct hw_inbox *inbox;
	struct hw_worker *worker;
	pid_t command;
	int signal_fd;
	struct hw_watch watch;
	struct hw_steering steering;

	int wait_status;	   ///< The command's.
	uint64_t command_ended_at; ///< 0 while it runs.
	uint64_t ended_at;	   ///< When the recording did.
	bool childless, told_to_stop;
};

/**
 * Makes this process the reaper of the command's orphans, and blocks the signals that it passes
 * on. Call it after the fork, and before any thread is started. Returns the signal_fd, or -1.
 */
int hw_collector_take_signals(void);
/** Ends the blocking, so that Ctrl-C ends hotwait itself again. */
void hw_collector_release_signals(int signal_fd);

/** Returns when the command and its descendants have ended, soon after the command alone, or when
 * steered to stop. */
void hw_collector_run(struct hw_collector *collector);
/** After a stop: passes signals on until the command ends, and returns its wait status. */
int hw_collector_await(pid_t command, int signal_fd);
