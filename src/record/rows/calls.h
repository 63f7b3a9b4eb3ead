/**
 * @file Turns one thread's events about system calls into rows: a catch for each call that blocked,
 * and a transfer for each that may have woken a thread. Like transfers in quick succession are one.
 * Uses of locks and queues come the same way.
 */
#pragma once
#include "record/rows/wrapper_stacks.h"
#include "wire/calls.h"

/** Starts zeroed but for `stacks` and `origin`. */
struct hw_call_sink {
	struct hw_stacks *stacks;
	uint64_t origin;
	struct hw_known_stack
		*known_stacks; ///< The channel's, which the program can change; or NULL.
	uint32_t next_way;
	struct hw_map conduits;	   ///< Numbers the pairs of the wire's endpoints.
	struct hw_map paths;	   ///< By those numbers.
	struct hw_map last_stacks; ///< By tag, for an event that brings none.
};

/** When a thread has lately blocked, by the system's records. Starts zeroed. */
struct hw_recent_blocks {
	HW_VEC(uint64_t) times;
	uint64_t known_since; ///< Earlier ones have been forgotten.
};

void hw_note_block(struct hw_recent_blocks *blocks, uint64_t time);

/**
 * `seen` is HW_SAW_ANNOTATIONS. A call in which the thread did not block is left out; with no
 * `blocks`, the runtime has seen to that.
 */
void hw_call_sink_take(struct hw_call_sink *calls, const struct hw_sync_sender *sender,
		       const struct hw_recent_blocks *blocks, const struct hw_observation *seen);
void hw_call_sink_deinit(struct hw_call_sink *calls);
