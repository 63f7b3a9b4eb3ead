/** @file Walks back from the run's end, crossing at each wait to the thread that ended it. */
#pragma once
#include "profile/model/profile.h"

struct hw_critical_path {
	hw_path_steps steps; ///< End to end, from the start of the segment.
	/** The time that the path spent behind locks: nanoseconds as keys, lock waits as ids. */
	hw_keyed_ids behind_locks;
};

struct hw_way_back {
	uint64_t time;
	uint32_t thread;
	bool is_inferred; ///< This edge is, or one that led to it.
};

/** Where the path left one segment, for the one before to go on from. It starts zeroed. */
struct hw_path_position {
	bool has_begun;
	bool is_guessed; ///< It began before the run's end, which was not read.
	uint32_t thread;
	uint32_t came_from; ///< The thread that the path last crossed from, or HW_NONE.
	uint64_t left_at;   ///< When that thread had begun to wait.
	/** An inferred or incidental edge holds only back to `time`, where the path returns to
	 * `thread`. */
	HW_VEC(struct hw_way_back) ways_back; ///< The latest last.
	/** The threads whose waits for locks it is behind, each keyed by the limit of that. */
	hw_keyed_ids behind;
};

static inline void hw_path_position_deinit(struct hw_path_position *position)
{
	hw_vec_deinit(&position->ways_back);
	hw_vec_deinit(&position->behind);
}

/** It follows the wait graph through the profile's segment. The caller frees both lists. */
struct hw_critical_path hw_find_critical_path(const struct hw_profile *profile,
					      struct hw_path_position *position);
