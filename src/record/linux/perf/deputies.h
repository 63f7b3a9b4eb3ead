/**
 * @file Threads that do the collector's most urgent job while it is late.
 *
 * The scheduler gives each thread an equal share, so among 2,000 busy threads on two cores the
 * collector gets a millisecond a second, in one piece. Deputies bring shares of their own, use
 * them in short turns, and take turns with each other. While the collector is on time they sleep.
 *
 * Even so, a crowd that wakes all at once can keep every one of them waiting for most of a round.
 * Where the kernel shares CPUs among sessions first (autogroups, in sched(7)), one more deputy is
 * therefore a process in a session of its own, which shares our memory: the outsider.
 */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { HW_MOST_DEPUTIES = 64, HW_OUTSIDER = HW_MOST_DEPUTIES };

/** It runs in several threads at once, each with its own `number`, and must take no lock. It may be
 * ended at any point. */
typedef void hw_deputy_job(void *context, uint32_t number);

struct hw_deputies {
	hw_deputy_job *job;
	void *context;
	int alarm_fd, dismissal_fd;
	pid_t recorder, outsider;
	char *outsiders_stack;
	uint32_t most;
	_Atomic uint32_t count;
	struct hw_deputy {
		struct hw_deputies *all;
		pthread_t thread;
		bool has_started;
	} each[HW_MOST_DEPUTIES];
};

/** `deputies` must not move afterwards. Where no thread can be had, there are just none. */
void hw_deputies_init(struct hw_deputies *deputies, hw_deputy_job *job, void *context,
		      bool wants_outsider);
/** Says that the collector is about to do the job, and how many threads the program has. */
void hw_deputies_relieve(struct hw_deputies *deputies, uint32_t thread_count);
/** Waits until none is at work. It accepts zeroed deputies, and a second call. */
void hw_deputies_deinit(struct hw_deputies *deputies);
