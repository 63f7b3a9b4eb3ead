/**
 * @file Keeps the timer and the crash handler out of a program that has a seccomp filter of its
 * own, which might kill it for any system call that it does not make itself.
 */
#pragma once
#include "runtime/send.h"
#include "wire/timer.h"

extern HW_HIDDEN _Atomic bool hw_is_sandboxed;

/** Reads /proc/self/status into zeroed memory. */
bool hw_read_own_status(char ret[static HW_STATUS_SIZE]);
/** Looks for a filter that an earlier program has left. `status` is /proc/self/status. */
void hw_sandbox_inherit(const struct hw_channel *channel, const char *status);
