/* Times locks. Run: ./locks alone|threaded|contended|hot_and_rare. Prints one JSON object. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 2000000, ROUNDS = 9, TAKES = 2000000, RARE_HOLDS = 10 };

static pthread_mutex_t hot = PTHREAD_MUTEX_INITIALIZER, rare = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned long shared;
static atomic_int is_held, has_rare;
static double rare_waited;

static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static double least_ns_for_a_pair(void)
{
	double least = 1e9;
	for (int round = 0; round < ROUNDS; round++) {
		double begin = now();
		for (int i = 0; i < PAIRS; i++) {
			pthread_mutex_lock(&hot);
			pthread_mutex_unlock(&hot);
		}
		double ns = (now() - begin) * 1e9 / PAIRS;
		least = ns < least ? ns : least;
	}
	return least;
}

static void work(int steps)
{
	for (volatile int i = 0; i < steps; i++) {
	}
}

static void *contend(void *is_holder)
{
	for (int i = 1; i <= TAKES; i++) {
		pthread_mutex_lock(&hot);
		shared++;
		work(20);
		pthread_mutex_unlock(&hot);
		work(20);
		if (has_rare && is_holder && i % (TAKES / RARE_HOLDS / 2) == 0 && i <= TAKES / 2) {
			pthread_mutex_lock(&rare);
			is_held = 1;
			usleep(20000);
			pthread_mutex_unlock(&rare);
		} else if (!is_holder && is_held) {
			is_held = 0;
			double begin = now();
			pthread_mutex_lock(&rare);
			rare_waited += now() - begin;
			pthread_mutex_unlock(&rare);
		}
	}
	return NULL;
}

static void *nothing(void *arg)
{
	return arg;
}

int main(int argc, char **argv)
{
	const char *what = argc > 1 ? argv[1] : "alone";
	has_rare = strcmp(what, "hot_and_rare") == 0;
	int contends = has_rare || strcmp(what, "contended") == 0;
	double begin = now();
	pthread_t other;
	if (strcmp(what, "alone") != 0) {
		pthread_create(&other, NULL, contends ? contend : nothing, NULL);
		if (contends)
			contend(&other);
		pthread_join(other, NULL);
	}
	printf("{\"time\": %f, \"rare_waited\": %f}\n",
	       contends ? now() - begin : least_ns_for_a_pair(), rare_waited);
	return 0;
}
