/**
 * @file Says for whom a helper waited. A server may do all its waiting in one function, for a lock,
 * a client or a timer alike, and that function's name then says nothing.
 */
#pragma once
#include "profile/calls/call_tree.h"
#include "profile/model/intervals.h"

/**
 * Sets `asked_by` for the waits of each line that is reached from several functions. It is the
 * first caller at which their stacks part, or the next if that too serves many.
 */
void hw_find_askers(const struct hw_calls *calls, hw_wait_list *waits);
