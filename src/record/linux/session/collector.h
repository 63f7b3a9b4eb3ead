/** @file The loop that runs while the program does: it gathers from the source, and reaps. */
#pragma once
#include "record/common/pause_control.h"
#include "record/linux/channel.h"
#include "record/linux/cpus/cpu_watch.h"
#include "record/linux/perf/deputies.h"
#include "record/linux/session/attach.h"
#include "record/linux/session/census.h"
#include "record/linux/signal_forwarding.h"
#include "record/observe/source.h"
#include "record/rows/worker.h"

#include <sys/wait.h>

struct hw_collector {
	struct hw_source *source;
	struct hw_channel_reader *reader;
	struct hw_worker *worker;
	struct hw_forwarder *forwarder;
	struct hw_attachment *attachment; ///< NULL if we started the command.
	struct hw_batch *first_batch;	  ///< An attachment's, until it is submitted.
	struct hw_watch watch;		  ///< The source keeps it up to date.
	struct hw_cpu_watch cpus;
	struct hw_census census;
	struct hw_deputies deputies;
	struct hw_pause_control control;

	int wait_status;	   ///< The command's.
	uint64_t command_ended_at; ///< 0 while it runs.
	uint64_t ended_at;	   ///< When the recording did.
	uint64_t next_look_by;	   ///< Past this, the collector has been kept from its work.
	bool reaped_late;	   ///< The last process may have ended long before it was reaped.
	bool childless, told_to_stop;
};

/**
 * Returns when the command and its descendants have ended, soon after the command alone, or when
 * steered to stop.
 */
void hw_collector_run(struct hw_collector *collector);
/** Lets go of the program. It allocates nothing, and may be called at any point, and again. */
void hw_collector_stop(struct hw_collector *collector);

/** As a shell gives it. */
static inline int hw_exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
