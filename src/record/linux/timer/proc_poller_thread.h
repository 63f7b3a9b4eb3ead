/** @file One look at one thread: its state and totals, its wait, and what it has started. */
#pragma once
#include "record/linux/timer/proc_poller.h"

/** Adds what has changed to the batch, and lists the threads and processes that it has started. */
void hw_poller_look(struct hw_poller *poller, struct hw_polled_thread *thread,
		    struct hw_batch *batch);
/** Adds the reading that says how long the thread was seen to stay in its wait. */
void hw_poller_close_wait(struct hw_polled_thread *thread, struct hw_batch *batch);
/** Does nothing if it has that name already. */
void hw_poller_rename(struct hw_polled_thread *thread, const char *name, uint64_t time,
		      struct hw_batch *batch);
