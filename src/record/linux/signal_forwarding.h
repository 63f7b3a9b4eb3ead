/**
 * @file Stands in for the command: whoever signals hotwait, or waits for it to stop, gets what
 * they would have had from the command itself.
 */
#pragma once
#include <stdbool.h>
#include <sys/signalfd.h>
#include <sys/types.h>

struct hw_forwarder {
	pid_t command;
	int signal_fd;
	/** An idle process of our group, which tells a signal to the group from one to us alone. */
	pid_t witness;
	int witness_fd;
	bool was_interrupted; ///< By Ctrl-C.
	int ending_signal;    ///< The last that came and would have ended hotwait; or 0.
};

/**
 * Makes this process the reaper of the command's orphans, and takes its signals from `signal_fd`.
 * Call it after the fork, and before any thread is started. False, with errno set, on failure.
 */
bool hw_forwarder_init(struct hw_forwarder *forwarder, pid_t command);
/** Where there is no command: `signal_fd` has the signals that ask hotwait to end. */
bool hw_forwarder_init_alone(struct hw_forwarder *forwarder);
/** Gives signals their usual effect on hotwait again. */
void hw_forwarder_deinit(struct hw_forwarder *forwarder);

/**
 * Passes a signal on, unless the command has it already or `is_its_own`. For SIGCHLD, stops with
 * it.
 */
void hw_forwarder_signal(struct hw_forwarder *forwarder, const struct signalfd_siginfo *info,
			 bool is_its_own);
/** Forwards signals until the command ends, and returns its wait status. */
int hw_forwarder_await(struct hw_forwarder *forwarder);
/** Lets go of standard input and output, so that the other end sees when the command does. */
void hw_release_standard_streams(void);
