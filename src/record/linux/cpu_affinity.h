/**
 * @file Keeps the recorder's threads off the CPUs that the program is using, while others are free.
 */
#pragma once
#include "record/observe/observation.h"

/**
 * Moves the calling thread if the batch has samples from its CPU. The scheduler may not: it tends
 * to wake a thread where it last ran. `moved_at` starts as 0, and is the thread's own.
 */
void hw_avoid_busy_cpus(const struct hw_batch *batch, uint64_t *moved_at);
