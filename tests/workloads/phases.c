/* Serial and parallel phases of 200 microseconds, far shorter than the time between samples. */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>
#include <stdbool.h>

static const double PHASE = 200e-6, RUN = 2.4;
static pthread_barrier_t opening, closing;
static bool finished;

/* BURN is too coarse for this, and enters the kernel. */
#define WORK_FOR(seconds)                                                \
	do {                                                             \
		double until_ = seconds_on(CLOCK_MONOTONIC) + (seconds); \
		while (seconds_on(CLOCK_MONOTONIC) < until_)             \
			for (int i_ = 0; i_ < 5000; i_++)                \
				__asm__ volatile("");                    \
	} while (0)

KEEP static void serial(void)
{
	SPAN("serial", WORK_FOR(PHASE));
}

KEEP static void parallel(void)
{
	SPAN("parallel", WORK_FOR(PHASE));
}

KEEP static void *helper(void *arg)
{
	move_to_own_cpu(1);
	for (;;) {
		pthread_barrier_wait(&opening);
		if (finished)
			return arg;
		parallel();
		pthread_barrier_wait(&closing);
	}
}

int main(void)
{
	pthread_t thread;
	pthread_barrier_init(&opening, NULL, 2);
	pthread_barrier_init(&closing, NULL, 2);
	pthread_create(&thread, NULL, helper, NULL);
	move_to_own_cpu(0);
	for (double until = seconds_on(CLOCK_MONOTONIC) + RUN;
	     seconds_on(CLOCK_MONOTONIC) < until;) {
		serial();
		pthread_barrier_wait(&opening);
		parallel();
		pthread_barrier_wait(&closing);
	}
	finished = true;
	pthread_barrier_wait(&opening);
	pthread_join(thread, NULL);
	return 0;
}
