/* A large run for the page: two threads, each with half a million nested tasks of uneven length
 * under many different stacks. Usage: page SECONDS, for which each thread works. */
#include "truth.h"
#include <hotwait.h>
#include <pthread.h>

enum { BATCHES = 5000, JOBS = 33, STEPS = 2 };
static double seconds;

static unsigned draw(unsigned *seed, unsigned below)
{
	*seed = *seed * 1664525U + 1013904223U;
	return (*seed >> 8) % below;
}

static void descend(unsigned path, double until);

#define STAGE(name)                                         \
	KEEP static void name(unsigned path, double until)  \
	{                                                   \
		if (path > 3)                               \
			descend(path / 4, until);           \
		while (seconds_on(CLOCK_MONOTONIC) < until) \
			for (int i = 0; i < 2000; i++)      \
				__asm__ volatile("");       \
	}
STAGE(parse)
STAGE(check)
STAGE(lower)
STAGE(emit)

static void descend(unsigned path, double until)
{
	static void (*const stages[])(unsigned, double) = {parse, check, lower, emit};
	stages[path % 4](path, until);
}

static void *work(void *first_seed)
{
	static const char *const names[] = {"read", "decode", "filter", "encode", "write"};
	unsigned seed = *(unsigned *)first_seed;
	for (int batch = 0; batch < BATCHES; batch++) {
		HOTWAIT_TASK("batch");
		for (int job = 0; job < JOBS; job++) {
			hotwait_task_begin("job");
			for (int step = 0; step < STEPS; step++) {
				double length = seconds / (BATCHES * JOBS * STEPS) *
						(draw(&seed, 1000) + 1) / 500;
				hotwait_task_begin(names[draw(&seed, 5)]);
				descend(draw(&seed, 4096), seconds_on(CLOCK_MONOTONIC) + length);
				hotwait_task_end();
			}
			hotwait_task_end();
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	seconds = argc > 1 ? strtod(argv[1], NULL) : 1;
	pthread_t other;
	pthread_create(&other, NULL, work, &(unsigned){1});
	work(&(unsigned){2});
	pthread_join(other, NULL);
	return 0;
}
