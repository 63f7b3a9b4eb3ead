/* Eight threads on two CPUs: most of their time is spent ready, which is working, not waiting. */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>

enum { THREADS = 8, CRUNCHERS = 5 };
static double created[THREADS];

KEEP static void prepare(void)
{
	SPAN("prepare", BURN(0.3));
}

/* A new thread is ready from its creation, well before it can read a clock. */
KEEP static void *crunch(void *arg)
{
	struct span span = span_begin("crunch");
	span.begin = created[(long)arg];
	BURN(0.1 + 0.08 * (double)(long)arg);
	span_end(span);
	return NULL;
}

KEEP static void *nibble(void *arg)
{
	struct span span = span_begin("nibble");
	span.begin = created[(long)arg];
	BURN(0.05 + 0.08 * (double)((long)arg - CRUNCHERS));
	span_end(span);
	return NULL;
}

int main(void)
{
	pthread_t threads[THREADS];
	keep_to_cpus(0, 2);
	prepare();
	struct span starting = span_begin("starting");
	for (long id = 0; id < THREADS; id++) {
		created[id] = seconds_on(CLOCK_MONOTONIC);
		pthread_create(&threads[id], NULL, id < CRUNCHERS ? crunch : nibble, (void *)id);
	}
	span_end(starting);
	for (int id = 0; id < THREADS; id++)
		pthread_join(threads[id], NULL);
	return 0;
}
