/* Run: ./more_changeable SHAPE, with the knobs of knobs.h. Each shape takes about half a second on
 * two cores. Build with -fopenmp. */
#define _GNU_SOURCE
#include "knobs.h"

#include <omp.h>
#include <semaphore.h>
#include <sys/socket.h>

// clang-format off
LOOP(first) LOOP(second) LOOP(third) SLEEP(flush);
// clang-format on

static atomic_int next_index;

static void *count_off(void *number)
{
	pin((long)number);
	for (int i; (i = next_index++) < 400;)
		(i % 3 ? first : second)(2500 * vary(i));
	return NULL;
}

/* Jobs are dealt by a counter, which no call shows. */
static void counter(void)
{
	run_threads(2, count_off);
}

static sem_t slots, items;

static void *use_ring(void *is_consumer)
{
	pin((long)is_consumer);
	for (int i = 0; i < 250; i++) {
		if (!is_consumer)
			first((i < 125 ? 300 : 1500) * vary(i));
		sem_wait(is_consumer ? &items : &slots);
		sem_post(is_consumer ? &slots : &items);
		if (is_consumer)
			second((i < 125 ? 2400 : 1600) * vary(i + 1000));
	}
	return NULL;
}

/* A ring of 4 items, guarded by two semaphores. */
static void ring(void)
{
	sem_init(&slots, 0, 4);
	sem_init(&items, 0, 0);
	run_threads(2, use_ring);
}

/* A client and a server take turns over a socket. */
static void requests(void)
{
	int ends[2];
	char byte = 0;
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		exit(1);
	if (!fork()) {
		close(ends[0]);
		for (int i = 0; read(ends[1], &byte, 1) == 1; i++) {
			second(600 * vary(i));
			if (write(ends[1], &byte, 1) != 1)
				_exit(1);
		}
		_exit(0);
	}
	for (int i = 0; i < 500; i++) {
		first(400 * vary(i + 1000));
		if (write(ends[0], &byte, 1) != 1 || read(ends[0], &byte, 1) != 1)
			exit(1);
	}
	close(ends[0]);
	wait(NULL);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER, is_done = PTHREAD_COND_INITIALIZER;
static int rounds, pending, is_over;

static void *do_share(void *number)
{
	pin((long)number);
	for (int round = 0; round < 20; round++) {
		pthread_mutex_lock(&lock);
		while (rounds == round)
			pthread_cond_wait(&changed, &lock);
		pthread_mutex_unlock(&lock);
		(number ? first : second)(number ? 20000 : 13000);
		pthread_mutex_lock(&lock);
		if (--pending == 0)
			pthread_cond_signal(&is_done);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

/* Each thread has a fixed share of a round, and the last to finish tells main. */
static void latch(void)
{
	pthread_t threads[2];
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, do_share, (void *)i);
	for (int round = 0; round < 20; round++) {
		third(5000);
		pthread_mutex_lock(&lock);
		rounds++;
		pending = 2;
		pthread_cond_broadcast(&changed);
		while (pending)
			pthread_cond_wait(&is_done, &lock);
		pthread_mutex_unlock(&lock);
	}
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

static struct timespec time_at(double seconds)
{
	return (struct timespec){(time_t)seconds,
				 (long)((seconds - (double)(time_t)seconds) * 1e9)};
}

static void *tick(void *unused)
{
	pthread_mutex_lock(&lock);
	while (!is_over) {
		struct timespec until = time_at(seconds_on(CLOCK_REALTIME) + 0.02 * scale);
		if (pthread_cond_timedwait(&changed, &lock, &until))
			second(1000);
	}
	pthread_mutex_unlock(&lock);
	return unused;
}

/* A thread wakes now and then until it is told to stop, and is joined. */
static void ticker(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, tick, NULL);
	first(500000);
	pthread_mutex_lock(&lock);
	is_over = 1;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&lock);
	pthread_join(thread, NULL);
}

/* Each frame sleeps until its time is up. */
static void frames(void)
{
	double start = seconds_on(CLOCK_MONOTONIC);
	for (int i = 1; i <= 30; i++) {
		first(9000 * vary(i));
		struct timespec until = time_at(start + i * 0.0167 * scale);
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
	}
}

static void *commit(void *number)
{
	pin((long)number);
	for (int i = 0; i < 80; i++) {
		first(2500 * vary(2 * i + (long)number));
		pthread_mutex_lock(&lock);
		second(400);
		flush(2500);
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

/* The holder of a lock sleeps. */
static void journal(void)
{
	run_threads(2, commit);
}

static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

static void *use_table(void *writes)
{
	pin((long)writes);
	for (int i = 0; i < 100; i++) {
		third(1000 * vary(2 * i + (long)writes));
		(writes ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&table);
		(writes ? second : first)((writes ? 3500 : 1500) * vary(i));
		pthread_rwlock_unlock(&table);
	}
	return NULL;
}

/* One thread reads and one writes. */
static void readers(void)
{
	run_threads(2, use_table);
}

/* Twelve child processes, two at a time. */
static void children(void)
{
	for (int i = 0; i < 12; i++) {
		if (i >= 2)
			wait(NULL);
		if (fork())
			continue;
		first(50000 * vary(i));
		second(30000 * vary(i + 100));
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
}

/* Later rows are longer. EVEN=1 deals them in turn, in place of in two halves. */
static void triangle(void)
{
	for (int step = 0; step < 6; step++) {
		second(10000);
#pragma omp parallel for schedule(static, knob("EVEN", 0) ? 1 : 50) num_threads(2)
		for (int i = 0; i < 100; i++)
			first(20 * i);
	}
}

/* One thread makes OpenMP tasks, and both run them. */
static void tasks(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
	for (int i = 0; i < 200; i++) {
		third(200);
#pragma omp task
		(i % 2 ? first : second)(5000 * vary(i));
	}
}

static void *serve_queue(void *unused)
{
	for (int i = 0;; i++) {
		pthread_mutex_lock(&lock);
		while (!pending && !is_over)
			pthread_cond_wait(&changed, &lock);
		int has_job = pending > 0;
		pending -= has_job;
		pthread_mutex_unlock(&lock);
		if (!has_job)
			return unused;
		second(1200 * vary(i));
	}
}

/* Main feeds a pool more slowly than it can work. */
static void feeder(void)
{
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, serve_queue, NULL);
	for (int i = 0; i <= 300; i++) {
		first(1700 * vary(i));
		pthread_mutex_lock(&lock);
		pending++;
		is_over = i == 300;
		(is_over ? pthread_cond_broadcast : pthread_cond_signal)(&changed);
		pthread_mutex_unlock(&lock);
	}
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(counter),
						  CASE(ring),
						  CASE(requests),
						  CASE(latch),
						  CASE(ticker),
						  CASE(frames),
						  CASE(journal),
						  CASE(readers),
						  CASE(children),
						  CASE(triangle),
						  CASE(tasks),
						  CASE(feeder),
						  {0}};
	return run_case(cases, argc > 1 ? argv[1] : NULL);
}
