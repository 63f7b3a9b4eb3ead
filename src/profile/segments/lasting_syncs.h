/** @file Carries the sync rows of the waits, locks, names and tasks that last across an edge. */
#pragma once
#include "base/map.h"
#include "profile/segments/lasting_meetings.h"

struct hw_syncing_thread {
	/** Its waits, what it holds in them, and the tasks it runs there. */
	HW_VEC(hw_held_sync) open;
	hw_held_sync yields;	      ///< The last with a stack.
	hw_held_sync task, task_done; ///< Its last of TBB's.
	uint64_t latest;
};

/** Starts zeroed, but for the two `carried`. */
struct hw_lasting_syncs {
	struct hw_carried_rows *carried;
	struct hw_lasting_meetings meetings;
	HW_VEC(struct hw_syncing_thread) threads;
	struct hw_map numbers; ///< Of `latest`, by an action and an object.
	HW_VEC(hw_held_sync) latest;
};

/** Takes one chunk, with its repeats spelled out. `first` is the number of its first sync row. */
void hw_follow_syncs(struct hw_lasting_syncs *syncs, const struct hw_result *rows, uint64_t first);
/** Carries what is still open until its thread's end, which `ends` has by thread. */
void hw_finish_syncs(struct hw_lasting_syncs *syncs, const uint64_t *ends);
void hw_lasting_syncs_deinit(struct hw_lasting_syncs *syncs);
