/** @file The steps that build a profile, and what they hand each other: each thread's life. */
#pragma once
#include "base/sort.h"
#include "profile/linux/steal_time.h"
#include "profile/model/profile.h"

struct hw_interval {
	uint64_t begin, end;
	/** The profile's wait that it is, or that it follows while ready; or HW_NONE. */
	uint32_t wait;
	uint32_t lock_wait; ///< If it is blocked in one, or inside one that spins; else HW_NONE.
	uint16_t cpu;
	uint8_t state;	 ///< Running, ready or blocked.
	bool after_wake; ///< Ready since a wait ended, rather than preempted.
	bool polls;	 ///< Running or ready inside a known wait, and so not working.
};

typedef HW_VEC(struct hw_interval) hw_intervals;

struct hw_join {
	uint64_t begin, end;
	uint32_t thread;
};

struct hw_life {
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

	uint64_t sampled_ticks; ///< Its samples, without those that the timer adds to perf events.
	uint64_t tick_count;	///< The samples that it would have drawn, had none been dropped.
	uint64_t stolen_ns;	///< Part of its running time, in which it did not have the CPU.
	hw_thefts thefts;	///< Where it is known that much of that was.
	uint64_t unsure_ns;	///< How much more may have been stolen.
	uint64_t widened_ns; ///< Added to its running time for the kernel's work around switches.
	uint64_t extra_ns;   ///< CPU time that has no place in its intervals.
	bool has_final_reading;
};

/** They are called in this order. `lives` has one for each of the profile's threads. */
void hw_trace_lives(struct hw_profile *profile, struct hw_life *lives);
void hw_fit_to_scheduler(struct hw_profile *profile, struct hw_life *lives);
void hw_find_pauses(struct hw_profile *profile);
void hw_judge_recording(struct hw_profile *profile, const struct hw_life *lives);
void hw_name_threads(struct hw_profile *profile, const struct hw_life *lives);
void hw_mark_mpi_polling(struct hw_profile *profile, struct hw_life *lives);
void hw_judge_sampling(struct hw_profile *profile, const struct hw_life *lives);
/** It frees the samples as it goes, since the slices then say all that views need. */
void hw_weigh_work(struct hw_profile *profile, struct hw_life *lives);
/** The last of all, when every slice has its node. */
void hw_continue_forked_stacks(struct hw_profile *profile);

static inline struct hw_interval hw_new_interval(uint64_t begin, uint64_t end, enum hw_state state,
						 bool after_wake)
{
	return (struct hw_interval){.begin = begin,
				    .end = end,
				    .wait = HW_NONE,
				    .state = (uint8_t)state,
				    .after_wake = after_wake};
}

static inline uint64_t hw_length(const struct hw_interval *interval)
{
	return interval->end - interval->begin;
}

/** The first, for a time before the thread began. */
static inline const struct hw_interval *hw_interval_at(const struct hw_life *life, uint64_t time)
{
	size_t rank = hw_vec_rank_near(&life->intervals, begin, time);
	return &life->intervals.at[rank ? rank - 1 : 0];
}

static inline uint64_t hw_life_time(const struct hw_life *life, enum hw_state state)
{
	uint64_t total = 0;
	hw_vec_each(interval, &life->intervals)
		total += interval->state == state ? hw_length(interval) : 0;
	return total;
}

/** A row for time of unknown place, under the thread's start function. */
uint32_t hw_pseudo_node(struct hw_profile *profile, uint32_t thread, enum hw_pseudo pseudo);
