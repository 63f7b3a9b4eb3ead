/* Threads that wake each other through a condition, under names that give nothing away; and threads
 * that meet in malloc. Run: ./turns CASE */
#define _GNU_SOURCE
#include "cases.h"
#include <malloc.h>

enum { ROUNDS = 8 };

static pthread_mutex_t inner = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int tokens;

KEEP static void get(void)
{
	pthread_mutex_lock(&inner);
	while (!tokens)
		pthread_cond_wait(&changed, &inner);
	tokens--;
	pthread_mutex_unlock(&inner);
}

KEEP static void put(void)
{
	pthread_mutex_lock(&inner);
	tokens++;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&inner);
}

static void on_two_threads(void *(*start)(void *), void (*meanwhile)(void))
{
	pthread_t threads[2];
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, start, (void *)i);
	if (meanwhile)
		meanwhile();
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static void *use_token(void *unused)
{
	for (int i = 0; i < ROUNDS; i++) {
		SPAN("waited", get());
		usleep(25000);
		put();
		usleep(12000);
	}
	return NULL;
}

static void one_at_a_time(void)
{
	tokens = 1;
	on_two_threads(use_token, NULL);
}

static void *serve(void *unused)
{
	for (int i = 0; i < ROUNDS / 2; i++) {
		get();
		usleep(3000);
	}
	return NULL;
}

static void submit(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		usleep(10000);
		put();
	}
}

static void pool(void)
{
	on_two_threads(serve, submit);
}

KEEP static void meet(void)
{
	static volatile int arrived;
	pthread_mutex_lock(&inner);
	int round = arrived++ / 2;
	if (arrived % 2 == 0)
		pthread_cond_broadcast(&changed);
	while (arrived / 2 == round)
		pthread_cond_wait(&changed, &inner);
	pthread_mutex_unlock(&inner);
}

static void *step(void *index)
{
	for (long i = 0; i < 2 * ROUNDS; i++) {
		usleep((i + (long)index) % 2 ? 1000 : 8000);
		meet();
	}
	return NULL;
}

static void meeting(void)
{
	on_two_threads(step, NULL);
}

static atomic_int is_over;

KEEP static void drop_block(void *block)
{
	free(block);
	__asm__ volatile("");
}

static void *drop_when_locked(void *block)
{
	while (!is_over)
		usleep(1000);
	drop_block(block);
	return NULL;
}

/* malloc_stats holds each arena's lock while it prints, here to a stream that takes its time. */
static ssize_t write_slowly(void *unused, const char *bytes, size_t size)
{
	if (!atomic_exchange(&is_over, 1))
		usleep(150000);
	return (ssize_t)size;
}

static void allocator(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, drop_when_locked, malloc(5000));
	FILE *real = stderr;
	stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly});
	setvbuf(stderr, NULL, _IONBF, 0);
	malloc_stats();
	stderr = real;
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {
		CASE(one_at_a_time), CASE(pool), CASE(meeting), CASE(allocator), {0},
	};
	return run_case(cases, argv[1]);
}
