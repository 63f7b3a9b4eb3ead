/**
 * @file A result with the time model applied (docs/time-model.md): every thread's life as slices,
 * each with a stack, a state and its share of real time. Views only select slices and sum them.
 */
#pragma once
#include "profile/model/annotations.h"
#include "profile/model/concurrency.h"
#include "profile/model/condensed.h"
#include "profile/model/intervals.h"
#include "profile/model/locks.h"
#include "profile/model/places.h"
#include "profile/model/segment.h"
#include "profile/model/slices.h"
#include "profile/model/stored.h"
#include "profile/model/threads.h"
#include "profile/model/wait_graph.h"
#include "profile/model/warnings.h"

struct hw_path_step {
	uint64_t begin, end;
	uint32_t thread;
	bool is_inferred; ///< The path came to this thread by an edge that was not observed.
	/** It is a wait with no edge, which one of the threads that worked meanwhile may have
	 * ended. */
	bool is_unknown;
};

typedef HW_VEC(struct hw_path_step) hw_path_steps;

struct hw_profile {
	struct hw_result result HW_PROFILE_ONLY;
	struct hw_calls calls;
	struct hw_working working;
	hw_process_list processes; ///< The first is the command.
	hw_thread_list threads;	   ///< By the result's ids.
	hw_texts pools;		   ///< Their names.
	hw_wait_list waits;	   ///< By thread, then by time.
	struct hw_slices slices;
	struct hw_annotations annotations;
	struct hw_locks locks;
	struct hw_warning_list warnings;
	struct hw_wait_graph wait_graph HW_PROFILE_ONLY;
	hw_path_steps critical_path; ///< End to end, from the start of the run.
	hw_spans recorded;	     ///< When some thread was active.
	uint64_t elapsed_ns, paused_ns, period_ns;
	uint64_t cpu_total_ns; ///< Outside pauses, as are the samples.
	uint64_t sample_count, lost;
	uint64_t crash_count; ///< Of any of its processes, as far as the runtime saw them.
	uint32_t rank_count;  ///< That share each instant's wall, in a job (merge.h); else 0.
	bool has_escapes; ///< Some of its processes ran on unrecorded, so may have worked at any
			  ///< time.
	double complete_stacks; ///< Of the samples, from 0 to 1.
	struct hw_arena arena;
	/** Its slices and the totals above are of the core. For most runs that is all of the run.
	 */
	struct hw_segment segment;
	/** Of one segment: the profile whose names, tasks and marks it shares. Else NULL. */
	struct hw_profile *outline HW_PROFILE_ONLY;
	bool owns_outline;
	struct hw_condensed *condensed; ///< NULL unless its slices are sums.
};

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

/** Whether it has each event of the whole run. */
bool hw_has_whole_timeline(const struct hw_profile *profile);

/** The part of the run that it has. */
static inline struct hw_span hw_profile_span(const struct hw_profile *profile)
{
	return (struct hw_span){HW_MIN(profile->segment.core.begin, profile->elapsed_ns),
				HW_MIN(profile->segment.core.end, profile->elapsed_ns)};
}

/** For a slice that is a sum. */
static inline const struct hw_circumstances *hw_circumstances_of(const struct hw_profile *profile,
								 const struct hw_slice *slice)
{
	return &profile->condensed->circumstances.at[slice->sum.circumstances];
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

/** The timer engine is held to the kernel's tick. */
static inline bool hw_could_sample_faster(const struct hw_profile *profile)
{
	return !hw_profile_number(profile, HW_FACT_STATES_ESTIMATED);
}

static inline const struct hw_function *hw_function_at(const struct hw_profile *profile,
						       uint32_t node)
{
	return hw_calls_function(&profile->calls, node);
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
	return hw_is_in_waiting_call(profile->calls.nodes.at[node].mpi);
}

/** Whether a thread that is not working there is polling, for nothing that is known. */
static inline bool hw_polls_at(const struct hw_profile *profile, uint32_t node)
{
	return profile->calls.nodes.at[node].polling ||
	       profile->calls.nodes.at[node].function == HW_PSEUDO_KERNEL_POLLING;
}

/** Blocked, or polling. */
static inline bool hw_is_waiting(const struct hw_profile *profile, const struct hw_slice *slice)
{
	return slice->wait != HW_NONE || slice->state == HW_SPINNING;
}

/** NULL if it is a part of none. */
static inline const struct hw_lock_wait *hw_lock_wait_of(const struct hw_profile *profile,
							 const struct hw_wait *wait)
{
	return wait->lock_wait == HW_NONE ? NULL : &profile->locks.waits.at[wait->lock_wait];
}
