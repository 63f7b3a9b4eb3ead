/**
 * @file Finds the threads that Rust's `thread::scope` waits for. It makes no join: it parks until
 * the last has ended, and if they have all ended already it makes no call at all.
 */
#pragma once
#include "profile/sync/syncs.h"

/**
 * For each such thread that has no `forked_at`, sets that, and its place in `joins`: from when its
 * creator began to wait, to the end of the scope.
 */
void hw_find_thread_scopes(struct hw_syncs *syncs, struct hw_span *joins);
