/**
 * @file What a profile has in place of a timeline, where a long run was condensed.
 *
 * Its slices are sums of like ones, from all over the run, so their times say nothing of their
 * tasks, their regions or who else was working. Each carries those with it. Filters on time,
 * regions and working threads were applied before the sums were made. Its waits stand for all that
 * are alike, and it has no wait graph.
 */
#pragma once
#include "base/interner.h"
#include "profile/model/spans.h"

/** What a slice's time would have told. */
struct hw_circumstances {
	/** How many threads. Without `counts_working`, 2 stands for any more. 0 if it is blocked.
	 */
	uint32_t working;
	uint32_t region; ///< The innermost, if the slices were split by region; else HW_NONE.
	/** In `region_lists`: all that its thread was in, and all the frames that were open. */
	uint32_t regions, frames;
	uint32_t is_sideline; ///< As hw_is_sideline says.
};

/** Of one thread's waits for a lock, from one place and behind one holder; or of its holds. */
struct hw_lock_total {
	uint64_t begin, end; ///< Of the first and of the last.
	uint32_t thread, node, lock;
	uint32_t task;		      ///< One of the instances, or HW_NONE.
	uint32_t holder, holder_node; ///< One of the threads. Either may be HW_NONE.
	bool is_hold, is_estimated;
	double count, ns, critical_ns;
	double real_ns; ///< Its part of the time during which any thread waited for the family.
	/** Of whole waits, and of their parts behind each holder. */
	struct hw_wait_lengths {
		double squares, longest_ns;
	} whole, by_holder;
};

/** Sums over a bin of time, for drawing. */
struct hw_state_total {
	uint64_t begin, end;
	double ns;
	uint32_t thread, state; ///< As hw_drawn_state gives it.
};

struct hw_working_total {
	uint64_t begin, end;
	double busy_ns, wall_ns, serial_ns; ///< The first is summed over threads.
	uint32_t least, most;
};

/** A thread's selected time on the critical path that is in doubt. */
struct hw_path_total {
	uint64_t inferred_ns, unknown_ns;
};

struct hw_condensed {
	HW_VEC(struct hw_circumstances) circumstances;
	struct hw_interner region_lists; ///< Of ids. The first is empty.
	HW_VEC(struct hw_lock_total) lock_totals;
	HW_VEC(struct hw_path_total) path_totals; ///< By thread.
	uint64_t unrecorded_path_ns;	 ///< In paused threads, while others were recorded.
	uint64_t serial_ns, parallel_ns; ///< As hw_find_serial_time finds them.
	hw_spans selected;		 ///< What the filters on time left.
	bool counts_working;
	bool is_cut; ///< Filters have left out some of the time that was read.

	// Only if it was asked to keep bins of time. The critical path's steps are then sums too.
	HW_VEC(struct hw_state_total) states;
	HW_VEC(struct hw_working_total) working;
	uint64_t bin_ns; ///< The widest.
};

static inline void hw_condensed_deinit(struct hw_condensed *condensed)
{
	hw_vec_deinit(&condensed->circumstances);
	hw_interner_deinit(&condensed->region_lists);
	hw_vec_deinit(&condensed->lock_totals);
	hw_vec_deinit(&condensed->path_totals);
	hw_vec_deinit(&condensed->selected);
	hw_vec_deinit(&condensed->states);
	hw_vec_deinit(&condensed->working);
}
