/*
 * Usage: threads loop THREADS MILLIONS, in which each thread does that many steps of arithmetic;
 * or threads wake ROUNDS, in which two do nothing but wake each other.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

static long count;
static sem_t turns[2];

static void *loop(void *unused)
{
	unsigned long value = 1;
	for (long i = 0; i < count * 1000000; i++) {
		value = value * 6364136223846793005U + 1;
		__asm__ volatile("" : "+r"(value));
	}
	return NULL;
}

static void *wake(void *side)
{
	for (long i = 0; i < count; i++) {
		sem_wait(&turns[side != NULL]);
		sem_post(&turns[side == NULL]);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		return 2;
	void *(*work)(void *) = strcmp(argv[1], "loop") == 0 ? loop : wake;
	long threads = work == loop ? strtol(argv[2], NULL, 10) : 2;
	count = strtol(argv[argc - 1], NULL, 10);
	sem_init(&turns[0], 0, 1);
	sem_init(&turns[1], 0, 0);
	pthread_t *others = calloc((size_t)threads, sizeof(*others));
	for (long i = 1; i < threads; i++)
		pthread_create(&others[i], NULL, work, others);
	work(NULL);
	for (long i = 1; i < threads; i++)
		pthread_join(others[i], NULL);
	free(others);
	return 0;
}
