/** @file Finds which of the runtime's own system calls a seccomp filter could refuse. */
#pragma once
#include <linux/filter.h>
#include <stdint.h>

/**
 * A bit for each hw_own_call that the filter does not allow whatever its arguments. The kernel has
 * not checked the filter yet, so it may be unreadable or malformed; then all bits are set.
 */
uint64_t hw_calls_refused_by(const struct sock_fprog *filter);
