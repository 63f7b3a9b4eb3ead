/** @file Records a command, or a running process, into a result file. */
#pragma once
#include "base/error.h"
#include "naming/naming.h"
#include "record/output/mpi_rank.h"

enum hw_engine_choice {
	HW_ENGINE_AUTO,
	HW_ENGINE_PERF,
	HW_ENGINE_TIMER,
	HW_ENGINE_PERF_ALONE, ///< As AUTO, but with no timer beside perf events.
};

extern const uint32_t hw_usual_rate_hz;

/** When to pause, resume and stop. */
struct hw_record_schedule {
	bool starts_paused, pauses_by_thread;
	uint64_t resume_after_ns, duration_ns; ///< 0 for never.
	uint64_t most_bytes; ///< It stops once the result is as large; 0 for never.
};

struct hw_recorded;

struct hw_record_options {
	char *const *command; ///< Ends with NULL.
	uint32_t pid;	      ///< If not 0, the process to attach to in place of a command.
	const char *label;
	const char *output; ///< NULL for the next hotwait-NNN.hw.
	bool owns_folder; ///< The folder of `output` was made for it, and is made again if it goes.
	bool force, lock_stats;
	bool keep_arguments; ///< Store the command without masking its secrets.
	uint32_t rate_hz;
	enum hw_engine_choice engine;
	struct hw_naming_options naming;
	struct hw_record_schedule schedule;
	/**
	 * Optional. Called when all is ready, just before the command starts; it may start threads.
	 */
	void (*on_ready)(void);
	/** Shows what even a quiet recording must say. Any thread, with no memory to spare. */
	void (*tell)(const char *sentence);
	/** Gives hotwait's exit status where lack of memory keeps us from returning. Any thread. */
	int (*conclude)(const struct hw_recorded *recorded);
};

enum { HW_EXIT_FAILED = 125, HW_EXIT_CANNOT_RUN = 126, HW_EXIT_NOT_FOUND = 127 };

struct hw_recorded {
	const struct hw_record_options *options;
	char *path;	 ///< Of the result, or NULL if there is none. The caller frees it.
	bool was_moved;	 ///< It was not in its place at the end, and the user has been told.
	int exit_status; ///< For hotwait itself: the command's, or one of the above.
	/** Under MPI `path` is the job's folder, in which so many files are now whole. */
	uint32_t ranks_done;
	struct hw_own_rank rank;
	bool was_interrupted; ///< By Ctrl-C. It is known after hw_record_await, and in `conclude`.
};

/**
 * Fills `ret` after a failure too. Call it once in a process that has no other thread. From here to
 * hw_record_await, running out of memory saves the result, waits for the command and exits.
 */
HW_MUST_CHECK struct hw_error *hw_record(const struct hw_record_options *options,
					 struct hw_recorded *ret);
/** If the command is still running, waits for it and sets `exit_status`, unless hotwait failed. */
void hw_record_await(struct hw_recorded *recorded);
