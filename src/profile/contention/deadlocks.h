/** @file Finds the cycles among the waits that never ended. */
#pragma once
#include "profile/model/locks.h"

/** Adds them to `locks`, whose waits have their wakers and whose locks know if they are idle. */
void hw_find_deadlocks(struct hw_locks *locks, size_t thread_count);
