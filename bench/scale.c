/*
 * Programs that strain a profiler. Each prints how long it took, as JSON.
 *   queue THREADS       they queue for one mutex for 1.5 s, with about as many holds however many
 *   stacks SECONDS      two threads work at the ends of random paths of calls, 13 deep
 *   switches SECONDS    two pairs of threads wake each other through pipes
 *   mutexes COUNT       each is made, taken once and destroyed, and none is contended
 *   contend IN OUT      two threads take one mutex, with so many steps inside it and outside
 */
#include <err.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 4096, DEPTH = 13 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t all_started;
static double end;
static long steps_inside, steps_outside;
static int pipes[4][2];

static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

static inline void take_steps(long count)
{
	for (uint64_t value = 1; count--;) {
		value = value * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(value));
	}
}

static inline __attribute__((always_inline)) void work_for(double seconds)
{
	for (double until = now() + seconds; now() < until;)
		take_steps(500);
}

static void *queue(void *number)
{
	pthread_barrier_wait(&all_started);
	while (now() < end) {
		pthread_mutex_lock(&lock);
		work_for(100e-6);
		pthread_mutex_unlock(&lock);
		usleep(1000);
	}
	return number;
}

typedef void turn_fn(int depth, uint64_t chance);
static turn_fn north, east, south, west;
static turn_fn *const turns[] = {north, east, south, west};

#define TURN(name)                                                                \
	__attribute__((noinline)) static void name(int depth, uint64_t chance)    \
	{                                                                         \
		chance = chance * 6364136223846793005U + 1;                       \
		if (depth)                                                        \
			turns[chance >> 62](depth - 1, chance);                   \
		else                                                              \
			work_for(20e-6);                                          \
		__asm__ volatile("# " #name); /* No tail call, and no folding. */ \
	}
// clang-format off
TURN(north) TURN(east) TURN(south) TURN(west)

static void *wander(void *number)
// clang-format on
{
	pthread_barrier_wait(&all_started);
	for (uint64_t path = (uintptr_t)number; now() < end; path += 2)
		north(DEPTH, path * 0x9e3779b97f4a7c15U);
	return number;
}

/* An odd one answers its partner, until that sends a 0. */
static void *bounce(void *number)
{
	uintptr_t own = (uintptr_t)number;
	pthread_barrier_wait(&all_started);
	for (char goes_on = 1; goes_on;) {
		if (own % 2 && read(pipes[own][0], &goes_on, 1) != 1)
			err(1, "read");
		if (own % 2 == 0)
			goes_on = (char)(now() < end);
		if (write(pipes[own ^ 1][1], &goes_on, 1) != 1 ||
		    (own % 2 == 0 && read(pipes[own][0], &goes_on, 1) != 1))
			err(1, "pipe");
	}
	return number;
}

static void *contend(void *number)
{
	pthread_barrier_wait(&all_started);
	for (long left = 200000000 / (40 + steps_inside + steps_outside); left--;) {
		pthread_mutex_lock(&lock);
		take_steps(steps_inside);
		pthread_mutex_unlock(&lock);
		take_steps(steps_outside);
	}
	return number;
}

static void run_threads(void *(*work)(void *), uintptr_t count, double seconds)
{
	static pthread_t threads[MOST_THREADS];
	pthread_barrier_init(&all_started, NULL, (unsigned)count + 1);
	for (uintptr_t i = 0; i < count; i++)
		if (i == MOST_THREADS || pthread_create(&threads[i], NULL, work, (void *)i))
			errx(1, "too many threads");
	end = now() + seconds;
	pthread_barrier_wait(&all_started);
	for (uintptr_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void use_mutexes(size_t count)
{
	pthread_mutex_t *all = calloc(count, sizeof(*all));
	for (size_t i = 0; i < count; i++) {
		pthread_mutex_init(&all[i], NULL);
		pthread_mutex_lock(&all[i]);
		pthread_mutex_unlock(&all[i]);
	}
	for (size_t i = 0; i < count; i++)
		pthread_mutex_destroy(&all[i]);
	free(all);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 2 ? argv[1] : "";
	for (int i = 0; i < 4; i++)
		if (pipe(pipes[i]))
			err(1, "pipe");
	double begin = now();
	if (!strcmp(mode, "queue")) {
		run_threads(queue, strtoul(argv[2], NULL, 10), 1.5);
	} else if (!strcmp(mode, "stacks")) {
		run_threads(wander, 2, atof(argv[2]));
	} else if (!strcmp(mode, "switches")) {
		run_threads(bounce, 4, atof(argv[2]));
	} else if (!strcmp(mode, "mutexes")) {
		use_mutexes(strtoul(argv[2], NULL, 10));
	} else if (!strcmp(mode, "contend") && argc == 4) {
		steps_inside = atol(argv[2]);
		steps_outside = atol(argv[3]);
		run_threads(contend, 2, 0);
	} else {
		errx(2, "see the comment at the top of scale.c");
	}
	printf("{\"time\": %f}\n", now() - begin);
	return 0;
}
