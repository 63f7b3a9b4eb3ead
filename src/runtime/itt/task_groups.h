/**
 * @file Follows TBB's groups of tasks, through the calls that ITT has for joining stacks. Only the
 * outermost are reported: a group that a task opens is a part of that task's own.
 */
#pragma once
#include "runtime/itt/itt.h"

/** The calls for a client that asks for these `groups` of calls, or NULL if it is not TBB. */
const struct hw_itt_call *hw_itt_task_group_calls(int groups);
