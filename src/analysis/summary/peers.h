/**
 * @file Finds the threads whose times in a function can be compared: those that share its work out.
 * A short connection and a long one do not, nor two threads that call it for different ends.
 */
#pragma once
#include "analysis/sums/tally.h"

/** The thread that spends longest in a function, and its peers. A lane counts as one thread. */
struct hw_peers {
	uint32_t count; ///< That thread included. 0 if the function is too slight to judge.
	double max_ns, mean_ns;
	uint64_t samples;  ///< Those that `max_ns` rests on.
	bool mostly_waits; ///< That thread is blocked for most of its time there.
};

/** By function, for a tally of functions with no groups. The caller frees it. */
struct hw_peers *hw_find_peers(const struct hw_tally *functions);

/** Whether one thread works much longer in the function than its peers do. */
static inline bool hw_is_uneven(const struct hw_peers *peers)
{
	return peers->count > 1 && peers->max_ns > 1.2 * peers->mean_ns && !peers->mostly_waits;
}

/** Whether that holds even if the samples fell at random, as they do among brief calls. */
static inline bool hw_is_surely_uneven(const struct hw_peers *peers)
{
	double excess = 1 - peers->mean_ns / peers->max_ns;
	return hw_is_uneven(peers) && excess * excess * (double)peers->samples >= 4;
}
