/** @file A run's processes and threads: their names, and when each was being recorded. */
#pragma once
#include "base/arena.h"
#include "profile/model/spans.h"

struct hw_process {
	const char *name;
	uint32_t pid, parent, main_thread;
	uint32_t rank;		       ///< In an MPI job; else HW_NONE.
	const char *arguments, *title; ///< Masked. Either may be NULL.
	uint32_t exit_status;	       ///< HW_NONE if it is not known.
};

/** The most that is known of what it was asked to do. */
static inline const char *hw_process_command(const struct hw_process *process)
{
	return process->title	    ? process->title
	       : process->arguments ? process->arguments
				    : process->name;
}

struct hw_thread {
	const char *name;
	uint64_t begin, end;
	uint32_t tid, process, creator;
	uint32_t pool;	     ///< Shared by the threads of one start function.
	uint32_t lane;	     ///< Shared by threads from one creation site that follow each other.
	uint32_t start_node; ///< Its start function's, or HW_NONE.
	uint32_t forked_at;  ///< The creator's node that started and joined it, or HW_NONE.
	uint32_t switches;
	bool only_polls; ///< The kernel runs it to look for requests, and it has no user mode.
	/** When it was neither paused nor ignored; often the run's own `recorded`. */
	hw_spans *active;
};

typedef HW_VEC(struct hw_process) hw_process_list;
typedef HW_VEC(struct hw_thread) hw_thread_list;

/** What the threads stage hands on. A thread may point at `recorded`, so this must not move. */
struct hw_threads {
	hw_process_list processes; ///< The first is the command.
	hw_thread_list all;	   ///< By the result's ids. None has its `forked_at` yet.
	hw_texts pools;		   ///< Their names.
	hw_spans recorded;	   ///< When some thread was active.
	uint64_t paused_ns;
};

/** The run's last instant belongs to the span that ends there, so that a last sample counts. */
static inline bool hw_is_active_at(const struct hw_thread *thread, uint64_t time,
				   uint64_t elapsed_ns)
{
	return hw_span_at(thread->active, time - (time == elapsed_ns));
}

/** Whether any of that time was recorded, on that thread; on any, if it is HW_NONE. */
static inline bool hw_was_recorded(const struct hw_threads *threads, uint32_t thread,
				   uint64_t begin, uint64_t end)
{
	return hw_spans_touch(thread == HW_NONE ? &threads->recorded
						: threads->all.at[thread].active,
			      begin, end);
}

/** "solver (rank 3)", or outside MPI just the name. */
static inline const char *hw_process_title(const struct hw_process *process, struct hw_arena *arena)
{
	return process->rank == HW_NONE
		       ? process->name
		       : hw_arena_format(arena, "%s (rank %u)", process->name, process->rank);
}
