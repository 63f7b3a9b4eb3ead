/** @file What each thread waits for, and which teams it is in, while the sync rows are read. */
#pragma once
#include "profile/sync/syncs.h"

struct hw_hold {
	uint32_t lock, node;
};

struct hw_waiter {
	uint32_t open;		 ///< Its lock wait, or HW_NONE.
	uint32_t object;	 ///< Of that wait, as its rows have it.
	uint8_t kind;		 ///< Of that wait too.
	uint32_t user_ends_left; ///< Rows to come that end a wait on one of ITT's locks.
	hw_ids suspended;	 ///< For each task that it runs, the wait before it, or HW_NONE.
	hw_ids members;		 ///< The teams that it is in, innermost last.
	HW_VEC(struct hw_hold) holds; ///< As its last wait began.
};

struct hw_sync_reader {
	struct hw_syncs *syncs;

	struct hw_waiter *waiters;
	uint32_t *team_of_object;
	struct hw_map gatherings; ///< By team and number, or by lock.
};

static inline uint32_t hw_sync_node(struct hw_sync_reader *reader, const struct hw_sync_row *row)
{
	return row->stack == HW_NONE
		       ? hw_pseudo_node(reader->syncs, row->thread, HW_PSEUDO_UNRECORDED)
		       : reader->syncs->calls->node_of_stack[row->stack];
}

static inline struct hw_team_member *hw_member_of(const struct hw_sync_reader *reader,
						  uint32_t thread)
{
	const hw_ids *members = &reader->waiters[thread].members;
	return members->count ? &reader->syncs->members.at[*hw_vec_last(members)] : NULL;
}

/** Begins a lock wait, after closing any that the thread has left open. */
void hw_open_wait(struct hw_sync_reader *reader, uint32_t thread, enum hw_lock_kind kind,
		  uint32_t lock, uint32_t node, uint64_t time);
/** The thread must have one open. Returns it until the next is added. */
struct hw_lock_wait *hw_close_wait(struct hw_sync_reader *reader, uint32_t thread, uint64_t time);
/** A wait that was cancelled or jumped out of sends no end. The thread's next sample shows it. */
void hw_close_unended(struct hw_sync_reader *reader, uint32_t thread, uint64_t time);
/** The thread's open wait is at the gathering that `*slot` has, or else at a new one. */
void hw_arrive(struct hw_sync_reader *reader, uint32_t thread, uint32_t *slot, uint32_t team);
