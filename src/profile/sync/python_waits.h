/**
 * @file Python waits on a bare semaphore for every purpose, and from 3.13 on a new one each time.
 * So its frames say what the wait is: for a lock, a condition or a thread. Each line that waits is
 * one.
 */
#pragma once
#include "profile/sync/syncs.h"

/** Moves each such wait to what it is for. Those for locks are left, and added to `parked`. */
void hw_sort_python_waits(struct hw_syncs *syncs, hw_ids *parked);

static inline bool hw_is_python_wait(const struct hw_syncs *syncs, const struct hw_lock_wait *wait)
{
	const struct hw_node *node = &syncs->calls->nodes.at[wait->node];
	unsigned kind = syncs->locks->all.at[wait->lock].kind;
	return node->is_interpreters_call && node->python == HW_UNDER_PYTHON &&
	       (kind == HW_LOCK_SEMAPHORE || kind == HW_LOCK_JOIN);
}
