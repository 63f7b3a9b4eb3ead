/* Serial and parallel phases of about 200 microseconds, far shorter than a sampling period. */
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

/* Rounds of one length can fall into step with the sampling, whose error is then no longer that of
 * chance. Both threads draw the same lengths. */
static double next_length(unsigned *seed)
{
	return PHASE * (0.25 + 1.5 * rand_r(seed) / RAND_MAX);
}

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

/* A thread in a barrier is working, and so shares the other's real time, while it runs in the
 * kernel or queues for a CPU. Only the rest is "blocked". Going to sleep and waking up each take
 * about half of its CPU time. */
static void meet_at(pthread_barrier_t *barrier)
{
	double queued = -seconds_queued();
	struct span blocked = span_begin("blocked");
	pthread_barrier_wait(barrier);
	blocked = span_ended(blocked);
	queued += seconds_queued();
	blocked.begin += blocked.cpu / 2;
	blocked.end -= blocked.cpu / 2 + queued;
	if (blocked.begin < blocked.end)
		span_keep(blocked);
}

KEEP static void serial(void)
{
	static unsigned seed = 1;
	SPAN("serial", WORK_FOR(next_length(&seed)));
}

KEEP static void parallel(void)
{
	static __thread unsigned seed = 2;
	SPAN("parallel", WORK_FOR(next_length(&seed)));
}

KEEP static void *helper(void *arg)
{
	move_to_own_cpu(1);
	struct span life = span_begin("helper");
	for (meet_at(&opening); !finished; meet_at(&opening)) {
		parallel();
		meet_at(&closing);
	}
	span_end(life);
	return arg;
}

int main(void)
{
	pthread_t thread;
	pthread_barrier_init(&opening, NULL, 2);
	pthread_barrier_init(&closing, NULL, 2);
	pthread_create(&thread, NULL, helper, NULL);
	move_to_own_cpu(0);
	struct span life = span_begin("main");
	for (double until = seconds_on(CLOCK_MONOTONIC) + RUN;
	     seconds_on(CLOCK_MONOTONIC) < until;) {
		serial();
		meet_at(&opening);
		parallel();
		meet_at(&closing);
	}
	finished = true;
	meet_at(&opening);
	span_end(life);
	pthread_join(thread, NULL);
	return 0;
}
