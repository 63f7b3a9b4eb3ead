/* Programs that use up an allowance of memory, and print how far they came.
 * Build: cc -O2 -g -pthread memory_limits.c -o memory_limits. Run: ./memory_limits CASE */
#define _GNU_SOURCE
#include "cases.h"
#include <assert.h>
#include <semaphore.h>
#include <sys/mman.h>

static sem_t started;

static void *stay(void *unused)
{
	sem_post(&started);
	pause();
	return unused;
}

static int start_threads(int most)
{
	pthread_attr_t small;
	pthread_t thread;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 << 10);
	int count = 0;
	for (; count < most && pthread_create(&thread, &small, stay, NULL) == 0; count++)
		sem_wait(&started);
	return count;
}

static void locks_then_starts_threads(void)
{
	assert(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
	printf("%d\n", start_threads(1000));
}

static void starts_threads_then_locks(void)
{
	int count = start_threads(50);
	assert(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
	printf("%d\n", count + start_threads(1000));
}

static void locks_too_much(void)
{
	int count = start_threads(200);
	assert(mlockall(MCL_CURRENT) < 0);
	printf("%d\n", count);
}

static void starts_threads(void)
{
	printf("%d\n", start_threads(1000));
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(locks_then_starts_threads),
						  CASE(starts_threads_then_locks),
						  CASE(locks_too_much),
						  CASE(starts_threads),
						  {NULL}};
	setvbuf(stdout, NULL, _IONBF, 0);
	sem_init(&started, 0, 0);
	return run_case(cases, argv[1]);
}
