/*
 * event_flood locks|tasks COUNT: names so many different locks or tasks, each of which the recorder
 * must remember, in little memory of its own. Then it works, and exits with 7.
 */
#include <hotwait.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { PER_BATCH = 4096 };

static void make_locks(long batch)
{
	size_t size = PER_BATCH * sizeof(pthread_mutex_t);
	char *fresh = (char *)0x100000000000 + (size_t)batch * size;
	pthread_mutex_t *locks =
		mmap(fresh, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (int i = 0; i < PER_BATCH; i++) /* In order, they would be stored in stretches. */
		pthread_mutex_init(&locks[i ^ 1], NULL);
	munmap(locks, size);
}

static void make_tasks(long batch)
{
	for (int i = 0; i < PER_BATCH; i++) {
		char name[128];
		snprintf(name, sizeof(name), "%0100ld", batch * PER_BATCH + i);
		hotwait_task_begin(name);
		hotwait_task_end();
	}
}

__attribute__((noinline)) static void after_the_flood(void)
{
	for (clock_t until = clock() + CLOCKS_PER_SEC / 10; clock() < until;)
		for (int i = 0; i < 100000; i++)
			__asm__ volatile("");
}

static void *do_nothing(void *unused)
{
	return unused;
}

int main(int argc, char **argv)
{
	pthread_t thread; // With a second thread, the summary speaks of locks.
	pthread_create(&thread, NULL, do_nothing, NULL);
	pthread_join(thread, NULL);
	for (long batch = 0; batch < atol(argv[2]) / PER_BATCH; batch++) {
		(strcmp(argv[1], "locks") ? make_tasks : make_locks)(batch);
		usleep(1000);
	}
	after_the_flood();
	return 7;
}
