/**
 * @file Finds the call that ended a wait on a pipe, a socket, a counter, a file lock or a signal.
 *
 * | The wait got  | It was ended by                                                        |
 * |---------------|------------------------------------------------------------------------|
 * | input         | the first write at the other end that began in it; else a close there  |
 * | all its input | the last such write, since the call may have blocked several times     |
 * | room          | the last read at the other end                                         |
 * | a file's lock | the last release or close                                              |
 * | a signal      | the last one that was sent to its process                              |
 *
 * A call that was under way as the wait began counts only if none began in it: the reader of a
 * reply often waits again before the write of that reply has returned.
 */
#pragma once
#include "base/sort.h"
#include "profile/model/spans.h"
#include "result/result.h"

struct hw_conduits {
	const struct hw_result *result;
	struct hw_map peers;	    ///< Of the local sockets that were paired.
	struct hw_map numbers;	    ///< Of the lists, by an action and an endpoint or a process.
	HW_VEC(hw_keyed_ids) lists; ///< Transfers, by their time.
};

/** The pair of the action and the target that hw_transfers_at finds it by. */
uint64_t hw_transfer_key(const struct hw_transfer_row *row);

void hw_conduits_init(struct hw_conduits *conduits, const struct hw_result *result);
void hw_conduits_deinit(struct hw_conduits *conduits);

uint32_t hw_other_end(const struct hw_conduits *conduits, uint32_t endpoint);
/** `target` is an endpoint, or for a signal a process id. A connection counts as a write. */
const hw_keyed_ids *hw_transfers_at(const struct hw_conduits *conduits,
				    enum hw_transfer_action action, uint32_t target);

/**
 * `during` is the part of the call in which it blocked once. It may go on past `woken_at`, when the
 * thread is thought to have been woken. NULL if nothing was seen.
 */
const struct hw_transfer_row *hw_find_waking_call(const struct hw_conduits *conduits,
						  const struct hw_catch_row *call,
						  struct hw_span during, uint64_t woken_at);
/** Whether any recorded thread ever did at the other end what the call waited for. */
bool hw_has_recorded_peer(const struct hw_conduits *conduits, const struct hw_catch_row *call);
