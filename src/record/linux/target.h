/** @file Linux's answers to the core's questions. */
#pragma once
#include "record/observe/target.h"

extern const struct hw_record_target hw_linux_target;

/** Sets `is_main_thread` throughout a batch, which is then ready for the core. */
void hw_find_main_threads(struct hw_batch *batch);
/**
 * Moves the calling thread if the batch has samples from its CPU. The scheduler may not: it tends
 * to wake a thread where it last ran. `moved_at` starts as 0, and is the thread's own.
 */
void hw_avoid_busy_cpus(const struct hw_batch *batch, uint64_t *moved_at);
