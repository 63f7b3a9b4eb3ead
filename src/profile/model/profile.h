/**
 * @file A result with the time model applied (docs/time-model.md): every thread's life as slices,
 * each with a stack, a state and its share of real time. Views only select slices and sum them.
 */
#pragma once
#include "naming/naming.h"
#include "profile/calls/call_tree.h"
#include "profile/model/annotations.h"
#include "profile/model/concurrency.h"
#include "profile/model/locks.h"
#include "profile/model/slices.h"
#include "profile/model/wait_graph.h"
#include "profile/model/warnings.h"

struct hw_process {
	const char *name;
	uint32_t pid, parent, main_thread;
	uint32_t rank; ///< In an MPI job; else HW_NONE.
};

struct hw_thread {
	const char *name;
	uint64_t begin, end;
	uint32_t tid, process, creator;
	uint32_t pool;	     ///< Shared by the threads of one start function.
	uint32_t lane;	     ///< Shared by threads from one creation site that follow each other.
	uint32_t start_node; ///< Its start function's, or HW_NONE.
	uint32_t forked_at;  ///< The creator's node that started and joined it, or HW_NONE.
	uint32_t switches;
	/** When it was neither paused nor ignored; often the profile's `recorded`. */
	hw_spans *active;
};

/** One time that a thread blocked, or one stretch in which it polled for a lock. */
struct hw_wait {
	uint64_t begin, end;
	uint64_t resumed; ///< When it next ran. It queued for a CPU from `end`.
	uint32_t thread, node;
	uint32_t caught;    ///< The result's catch, of this wait or of one like it; or HW_NONE.
	uint32_t object;    ///< The result's string for the file that it waited for, or HW_NONE.
	uint32_t joined;    ///< The thread that it was joining, or HW_NONE.
	uint32_t lock_wait; ///< The one that it is a part of, or HW_NONE.
	bool is_estimated;  ///< `caught` is another wait's.
	bool timed_out, polls;
};

struct hw_path_step {
	uint64_t begin, end;
	uint32_t thread;
	bool is_inferred; ///< The path came to this thread by an edge that was not observed.
};

typedef HW_VEC(struct hw_path_step) hw_path_steps;

struct hw_profile {
	struct hw_result result;
	struct hw_calls calls;
	struct hw_working working;
	HW_VEC(struct hw_process) processes; ///< The first is the command.
	HW_VEC(struct hw_thread) threads;    ///< By the result's ids.
	hw_texts pools;			     ///< Their names.
	HW_VEC(struct hw_wait) waits;	     ///< By thread, then by time.
	struct hw_slices slices;
	struct hw_annotations annotations;
	struct hw_locks locks;
	struct hw_warning_list warnings;
	struct hw_wait_graph wait_graph;
	hw_path_steps critical_path; ///< End to end, from the start of the run.
	hw_spans recorded;	     ///< When some thread was active.
	uint64_t elapsed_ns, paused_ns, period_ns;
	uint64_t cpu_total_ns; ///< Outside pauses, as are the samples.
	uint64_t sample_count, lost;
	uint32_t rank_count;	///< That share each instant's wall, in a job (merge.h); else 0.
	double complete_stacks; ///< Of the samples, from 0 to 1.
	struct hw_arena arena;
};

/** `path` is a result, or the folder of an MPI job. */
HW_MUST_CHECK struct hw_error *hw_profile_load(const char *path, enum hw_read_extent extent,
					       const struct hw_naming_options *naming,
					       struct hw_profile **ret);
/** Takes the contents of `result`, whose locations all have frames. */
struct hw_profile *hw_profile_create(struct hw_result *result);
/** Likewise, but as a job if the result is that of an MPI launcher. */
struct hw_profile *hw_profile_of_run(struct hw_result *result);
uint64_t hw_find_period_ns(const struct hw_result *result);
void hw_profile_destroy(struct hw_profile *profile);

static inline void hw_profile_destroyp(struct hw_profile **profile)
{
	hw_profile_destroy(*profile);
}

/** All that the user is to be told: the result's own warnings, and then the stages'. */
static inline const hw_texts *hw_profile_warnings(const struct hw_profile *profile)
{
	return &profile->warnings.sentences;
}

/** The run's last instant belongs to the span that ends there, so that a last sample counts. */
static inline bool hw_is_active_at(const struct hw_profile *profile, uint32_t thread, uint64_t time)
{
	return hw_span_at(profile->threads.at[thread].active, time - (time == profile->elapsed_ns));
}

/** Whether any of that time was recorded, on that thread; on any, if it is HW_NONE. */
static inline bool hw_was_recorded(const struct hw_profile *profile, uint32_t thread,
				   uint64_t begin, uint64_t end)
{
	return hw_spans_touch(thread == HW_NONE ? &profile->recorded
						: profile->threads.at[thread].active,
			      begin, end);
}

/** HW_NONE outside MPI. */
static inline uint32_t hw_rank_of(const struct hw_profile *profile, uint32_t thread)
{
	return profile->processes.at[profile->threads.at[thread].process].rank;
}

/** Makes a real time within one rank, or a sum of such times, comparable to wall. */
static inline double hw_per_rank(const struct hw_profile *profile, double ns)
{
	return ns / HW_MAX(profile->rank_count, 1);
}

static inline bool hw_has_estimated_states(const struct hw_profile *profile)
{
	return hw_result_number(&profile->result, HW_FACT_STATES_ESTIMATED);
}

/** The timer engine is held to the kernel's tick. */
static inline bool hw_could_sample_faster(const struct hw_profile *profile)
{
	return !hw_has_estimated_states(profile);
}

static inline const struct hw_function *hw_function_at(const struct hw_profile *profile,
						       uint32_t node)
{
	return &profile->calls.functions.at[profile->calls.nodes.at[node].function];
}

static inline const struct hw_profile_module *hw_module_of(const struct hw_profile *profile,
							   uint32_t function)
{
	return &profile->calls.modules.at[profile->calls.functions.at[function].module];
}

static inline const struct hw_profile_module *hw_module_at(const struct hw_profile *profile,
							   uint32_t node)
{
	return hw_module_of(profile, profile->calls.nodes.at[node].function);
}

/** Whether a thread that is not working there is waiting for other MPI ranks. */
static inline bool hw_awaits_ranks(const struct hw_profile *profile, uint32_t node)
{
	return profile->calls.nodes.at[node].mpi >= HW_MPI_WAITING;
}

/** Blocked, or polling for a lock or in MPI. */
static inline bool hw_is_waiting(const struct hw_profile *profile, const struct hw_slice *slice)
{
	return slice->wait != HW_NONE ||
	       (slice->state == HW_SPINNING &&
		(slice->lock_wait != HW_NONE || hw_awaits_ranks(profile, slice->node)));
}

/** NULL if it is a part of none. */
static inline const struct hw_lock_wait *hw_lock_wait_of(const struct hw_profile *profile,
							 const struct hw_wait *wait)
{
	return wait->lock_wait == HW_NONE ? NULL : &profile->locks.waits.at[wait->lock_wait];
}

/** "solver (rank 3)", or outside MPI just the name. */
const char *hw_process_title(const struct hw_process *process, struct hw_arena *arena);
/** "server+0x1a2f3", for a node that has a location. The caller frees it. */
char *hw_node_address(const struct hw_profile *profile, uint32_t node);
/** "queue_create locks.c:30", or with no line the address. The caller frees it. */
char *hw_node_place(const struct hw_profile *profile, uint32_t id);
/** "main (app.c:12)", or with no line the module. The caller frees it. */
char *hw_line_place(const struct hw_profile *profile, uint32_t function, uint32_t file,
		    uint32_t line);
