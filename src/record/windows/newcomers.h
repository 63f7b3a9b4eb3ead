/** @file Finds the processes and threads that the runtime has not announced. */
#pragma once
#include "record/windows/roster.h"

/** Starts zeroed but for `job`. */
struct hw_newcomers {
	HANDLE job; ///< Borrowed. Without one, descendants are known by their parents.
	struct hw_map first_seen; ///< By a process's id: a time in milliseconds, cut to 31 bits.
	struct hw_map refused;	  ///< The ids of the processes that we may not look at.
	uint64_t list_at;
	bool has_pending; ///< The last listing left a process for its parent to announce.
};

/** Whether that process is the command's or a descendant, as far as can be told. */
bool hw_is_of_program(const struct hw_newcomers *newcomers, uint32_t pid);
/** Admits a process and its threads, at `time`. False if it has none, or is out of reach. */
bool hw_admit_process(struct hw_roster *roster, uint32_t pid, uint64_t time,
		      struct hw_batch *batch);
/** Lists processes and threads as often as that is affordable, or else `at_once`. */
void hw_find_newcomers(struct hw_newcomers *newcomers, struct hw_roster *roster, bool at_once,
		       struct hw_batch *batch);
void hw_newcomers_deinit(struct hw_newcomers *newcomers);
