/* Real time against CPU time. By CPU time `even` leads; by the clock on the wall `setup` does, and
 * `wait_for_input`, which uses no CPU, comes second. `skewed_a` and `skewed_b` are each unbalanced
 * but balance each other; `lopsided` wastes time at its barrier, most of all in round 7. A ticker
 * and an idle thread live through the whole run and must take none of the blame.
 * Build: cc -O2 -g -pthread forkjoin.c -o forkjoin */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <poll.h>
#include <pthread.h>

enum { WORKERS = 2, ROUNDS = 10, SLOW_ROUND = 7 };
static pthread_barrier_t after_balanced, after_lopsided;

KEEP static void setup(void)
{
	SPAN("setup", BURN(0.7));
}

KEEP static void wait_for_input(void)
{
	SPAN("wait_for_input", poll(NULL, 0, 550));
}

KEEP static void even(void)
{
	SPAN("even", BURN(0.045));
}

KEEP static void skewed_a(long id)
{
	SPAN("skewed_a", BURN(id ? 0.03 : 0.01));
}

KEEP static void skewed_b(long id)
{
	SPAN("skewed_b", BURN(id ? 0.01 : 0.03));
}

KEEP static void lopsided(long id, int round)
{
	SPAN("lopsided", BURN(!id ? 0.01 : round == SLOW_ROUND ? 0.12 : 0.03));
}

KEEP static void *worker(void *arg)
{
	long id = (long)arg;
	move_to_own_cpu(id);
	for (int round = 1; round <= ROUNDS; round++) {
		even();
		skewed_a(id);
		skewed_b(id);
		SPAN("after_balanced", pthread_barrier_wait(&after_balanced));
		lopsided(id, round);
		SPAN("after_lopsided", pthread_barrier_wait(&after_lopsided));
	}
	return NULL;
}

static _Atomic int ticker_tid, idler_tid;

/* A thread that queues for a CPU is working, so on a busy machine even these have some share. */
static void print_queueing(const char *name, int tid)
{
	char path[64];
	double queued_ns;
	snprintf(path, sizeof(path), "/proc/self/task/%d/schedstat", tid);
	FILE *file = fopen(path, "r");
	if (!file || fscanf(file, "%*s %lf", &queued_ns) != 1)
		abort();
	printf("%s queued %.9f\n", name, queued_ns * 1e-9);
}

KEEP static void *ticker(void *arg)
{
	ticker_tid = gettid();
	for (;;)
		usleep(20000);
	return arg;
}

KEEP static void *idler(void *arg)
{
	idler_tid = gettid();
	for (;;)
		pause();
	return arg;
}

int main(void)
{
	struct span whole = span_begin("main");
	pthread_t background, workers[WORKERS];
	pthread_create(&background, NULL, ticker, NULL);
	pthread_create(&background, NULL, idler, NULL);
	pthread_barrier_init(&after_balanced, NULL, WORKERS);
	pthread_barrier_init(&after_lopsided, NULL, WORKERS);
	setup();
	for (long id = 0; id < WORKERS; id++)
		pthread_create(&workers[id], NULL, worker, (void *)id);
	for (int id = 0; id < WORKERS; id++)
		pthread_join(workers[id], NULL);
	wait_for_input();
	span_end(whole);
	print_queueing("ticker", ticker_tid);
	print_queueing("idler", idler_tid);
	return 0;
}
