/* Serial and parallel phases of 200 microseconds, far shorter than the time between samples. */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <fcntl.h>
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

static double seconds_queued(void)
{
	static __thread int fd;
	if (!fd)
		fd = open("/proc/thread-self/schedstat", O_RDONLY);
	char text[96] = "", *rest;
	if (pread(fd, text, sizeof(text) - 1, 0) <= 0)
		abort();
	strtoull(text, &rest, 10);
	return (double)strtoull(rest, NULL, 10) * 1e-9;
}

/* A woken thread that queues for a CPU is working, and so shares the other's real time. */
static void meet_at(pthread_barrier_t *barrier)
{
	double before = seconds_queued();
	pthread_barrier_wait(barrier);
	struct span queued = span_begin("queued");
	queued.begin -= seconds_queued() - before;
	span_end(queued);
}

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
		meet_at(&opening);
		if (finished)
			return arg;
		parallel();
		meet_at(&closing);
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
		meet_at(&opening);
		parallel();
		meet_at(&closing);
	}
	finished = true;
	meet_at(&opening);
	pthread_join(thread, NULL);
	return 0;
}
