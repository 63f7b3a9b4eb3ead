/** @file The steps that build a profile, and what they hand each other: each thread's life. */
#pragma once
#include "base/sort.h"
#include "profile/linux/perf/steal_time.h"
#include "profile/model/intervals.h"
#include "profile/model/profile.h"

struct hw_join {
	uint64_t begin, end;
	uint32_t thread;
};

struct hw_history {
	hw_intervals intervals;		      ///< End to end, from the thread's begin to its end.
	HW_VEC(struct hw_sample_row) samples; ///< Moved out of the result, in time order.
	hw_ids readings, catches;	      ///< The result's, in time order.
	HW_VEC(struct hw_join) joins;
	hw_keyed_ids mpi_polls; ///< From each time on, polling outside lock waits is in that node.
	uint64_t exited_at, reaped_at, joined_at; ///< 0 if it was not.
	bool escaped;
	bool reaped_late; ///< Its process may have ended long before `reaped_at`.
	bool has_thinned_samples;
	bool has_unrecorded_extra; ///< `extra_ns` was used while the recorder saw nothing.
	uint32_t first_wait, wait_count;

	uint64_t period_samples; ///< Its samples, without those that the timer adds to perf events.
	uint64_t expected_samples; ///< The samples that it would have drawn, had none been dropped.
	uint64_t stolen_ns;	   ///< Part of its running time, in which it did not have the CPU.
	hw_steals steals;	   ///< Where it is known that much of that was.
	uint64_t unsure_ns;	   ///< How much more may have been stolen.
	uint64_t widened_ns; ///< Added to its running time for the kernel's work around switches.
	uint64_t extra_ns;   ///< CPU time that has no place in its intervals.
	bool has_final_reading;
};

/** They are called in this order. `lives` has one for each of the profile's threads. */
void hw_trace_threads(struct hw_profile *profile, struct hw_history *histories);
void hw_fit_to_scheduler(struct hw_profile *profile, struct hw_history *histories);
void hw_find_pauses(struct hw_profile *profile);
void hw_judge_recording(struct hw_profile *profile, const struct hw_history *histories);
void hw_name_threads(struct hw_profile *profile, const struct hw_history *histories);
void hw_split_at_mpi_polling(struct hw_profile *profile, struct hw_history *histories);
void hw_judge_sampling(struct hw_profile *profile, const struct hw_history *histories);
/** It frees the samples as it goes, since the slices then say all that views need. */
void hw_weigh_work(struct hw_profile *profile, struct hw_history *histories);
/** The last of all, when every slice has its node. */
void hw_continue_forked_stacks(struct hw_profile *profile);

/** A row for time of unknown place, under the thread's start function. */
uint32_t hw_pseudo_node(struct hw_profile *profile, uint32_t thread, enum hw_pseudo pseudo);
