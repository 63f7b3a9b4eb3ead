/* Waits, and ends of waits, that no call shows. Run: ./unseen_causes CASE */
#define _GNU_SOURCE
#include "cases.h"
#include "cpus.h"
#include <assert.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

static atomic_int flag;

WORK(real_work, 0.25)

KEEP static void background_chunk(void)
{
	for (int i = 0; i < 100000; i++)
		__asm__ volatile("");
}

/* It tidies up for a moment once it is told to stop. */
static void *background(void *unused)
{
	while (!flag)
		background_chunk();
	for (int i = 0; i < 10; i++)
		background_chunk();
	return NULL;
}

static void cancelled(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, background, NULL);
	real_work();
	flag = 1;
	SPAN("stopping", pthread_join(thread, NULL));
}

static void *work_and_say_so(void *unused)
{
	real_work();
	flag = 1;
	return NULL;
}

KEEP static void *await_flag(void *unused)
{
	while (!flag)
		usleep(20000);
	return NULL;
}

static void polled(void)
{
	pthread_t worker;
	pthread_create(&worker, NULL, work_and_say_so, NULL);
	await_flag(NULL);
	pthread_join(worker, NULL);
}

KEEP static void nap(void)
{
	usleep(100);
	__asm__ volatile("");
}

KEEP static void compact(void)
{
	for (int i = 0; i < 400; i++)
		nap();
	flag = 1;
}

KEEP static void flush(void)
{
	nap();
	__asm__ volatile("");
}

static void *compact_or_flush(void *compacts)
{
	if (compacts)
		SPAN("compact", compact());
	while (!compacts && !flag) {
		usleep(10000);
		flush();
	}
	return NULL;
}

/* Two threads have one start function, and nap equally long in different functions. */
static void one_helper(void)
{
	pthread_t threads[2];
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, compact_or_flush, (void *)i);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

enum { PAGES = 4000, PAGE = 4096 };

KEEP static void look_up(const volatile char *map)
{
	for (long i = 0; i < PAGES; i++)
		(void)map[i * 7919 % PAGES * PAGE];
}

/* Prints how many major faults it took: none, where the folder is not on a disk. */
static void cold_map(void)
{
	static char page[PAGE] = {1};
	int fd = open("cold", O_CREAT | O_RDWR, 0600);
	for (int i = 0; i < PAGES; i++)
		assert(write(fd, page, PAGE) == PAGE);
	assert(fsync(fd) == 0 && posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
	char *map = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ, MAP_SHARED, fd, 0);
	madvise(map, (size_t)PAGES * PAGE, MADV_RANDOM);
	struct rusage before, after;
	getrusage(RUSAGE_THREAD, &before);
	SPAN("look_up", look_up(map));
	getrusage(RUSAGE_THREAD, &after);
	printf("blocked %ld\n", after.ru_nvcsw - before.ru_nvcsw);
	usleep(30000); /* The recorder counts the last of them only while the thread lives. */
}

static pthread_mutex_t db_lock = PTHREAD_MUTEX_INITIALIZER;
static double waited;

KEEP static void update(void)
{
	double asked = seconds_on(CLOCK_MONOTONIC);
	pthread_mutex_lock(&db_lock);
	double taken = seconds_on(CLOCK_MONOTONIC);
	waited += taken - asked;
	while (seconds_on(CLOCK_MONOTONIC) < taken + 100e-6)
		;
	pthread_mutex_unlock(&db_lock);
}

static void *update_often(void *cpu)
{
	keep_to_cpus((int)(long)cpu, 1);
	for (int i = 0; i < 2000; i++) {
		update();
		for (double until = seconds_on(CLOCK_MONOTONIC) + 30e-6;
		     seconds_on(CLOCK_MONOTONIC) < until;)
			;
	}
	return NULL;
}

static void brief_lock(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, update_often, (void *)1);
	update_often(NULL);
	pthread_join(thread, NULL);
	printf("waited %f\n", waited);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(cancelled),  CASE(polled),
						  CASE(one_helper), CASE(cold_map),
						  CASE(brief_lock), {0}};
	return run_case(cases, argv[1]);
}
