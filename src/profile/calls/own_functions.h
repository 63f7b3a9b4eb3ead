/**
 * @file Hides the names of the functions inside our runtime, which mean nothing to a user.
 *
 * A wrapper may jump to such a function, which is then the only frame of the call. It takes the
 * name that the program called, if the calling instructions tell it.
 */
#pragma once
#include "profile/calls/call_tree.h"

/** Renames them. Returns, by function, the one that stands for all of that name, or HW_NONE. */
uint32_t *hw_rename_own_functions(struct hw_calls *calls, const struct hw_result *result);
