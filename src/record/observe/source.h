/**
 * @file Where observations come from. The collector sleeps until a round is due or the source rings
 * an alarm, has the source fill a batch, and hands that to the worker. An implementation makes this
 * the first member of its own struct.
 */
#pragma once
#include "record/observe/observation.h"

struct hw_round {
	bool is_last;
	bool all_have_ended; ///< No process of the program is left.
};

struct hw_source {
	/** Adds all that is new. A source that dates things back lowers `complete_until`. */
	void (*gather)(struct hw_source *source, struct hw_round round, struct hw_batch *batch);
	/**
	 * Optional. While the collector is late, keeps the system's buffers from overflowing.
	 * Several threads call it at once, each with its own number, and it must take no lock.
	 */
	void (*rescue)(struct hw_source *source, uint32_t deputy);
	/** Optional. It allocates nothing, and may be called again. */
	void (*stop)(struct hw_source *source);
	HW_VEC(int) alarms; ///< Descriptors that become readable when a round should come early.
	bool sees_switches; ///< It is told of every wait, so rounds may be rarer while there are
			    ///< none.
};
