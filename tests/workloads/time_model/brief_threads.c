/* Starts two threads anew for each frame.
 * Run: ./brief_threads FRAMES SECONDS_A_THREAD */
#include "truth.h"
#include <pthread.h>

enum { THREADS = 2 };

struct job {
	double created, decode_seconds, filter_seconds;
};

KEEP static void decode(const struct job *job)
{
	SPAN("decode", BURN(job->decode_seconds));
}

KEEP static void filter(const struct job *job)
{
	SPAN("filter", BURN(job->filter_seconds));
}

KEEP static void *run_job(void *job)
{
	/* A new thread is ready from its creation, well before it can read a clock. */
	struct span starting = span_begin("starting");
	starting.begin = ((struct job *)job)->created;
	span_end(starting);
	decode(job);
	filter(job);
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	double life = atof(argv[2]);
	for (int frame = atoi(argv[1]); frame > 0; frame--) {
		pthread_t threads[THREADS];
		struct job jobs[THREADS];
		struct span starting = span_begin("starting");
		for (int id = 0; id < THREADS; id++) {
			/* A thread's samples count from its start: a fixed split would always round
			 * the same way. */
			double first = life * (0.4 + 0.4 * drand48());
			jobs[id] = (struct job){seconds_on(CLOCK_MONOTONIC), first, life - first};
			pthread_create(&threads[id], NULL, run_job, &jobs[id]);
		}
		span_end(starting);
		for (int id = 0; id < THREADS; id++)
			pthread_join(threads[id], NULL);
	}
	return 0;
}
