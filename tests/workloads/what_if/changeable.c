/* Run: ./changeable SHAPE, with the knobs of knobs.h. Each shape takes about a second on two cores.
 * Build with -fopenmp. */
#define _GNU_SOURCE
#include "knobs.h"

#include <omp.h>
#include <semaphore.h>

// clang-format off
LOOP(setup) LOOP(heavy) LOOP(light) LOOP(foreground) LOOP(tidy) LOOP(left) LOOP(right) LOOP(finish)
LOOP(prepare) LOOP(update) LOOP(dense) LOOP(sparse) LOOP(between) LOOP(produce) LOOP(transform)
LOOP(consume) LOOP(long_job) LOOP(short_job) SLEEP(fetch);
// clang-format on

static pthread_barrier_t round_end;

static void *take_rounds(void *is_light)
{
	pin((long)is_light);
	for (int round = 0; round < 10; round++) {
		if (is_light)
			light(45000);
		else
			heavy(70000);
		pthread_barrier_wait(&round_end);
	}
	return NULL;
}

/* Uneven rounds, after a serial start and a sleep. */
static void forkjoin(void)
{
	setup(150000);
	fetch(150000);
	pthread_barrier_init(&round_end, NULL, 2);
	run_threads(2, take_rounds);
}

static void *janitor(void *unused)
{
	pin(1);
	for (;;) {
		tidy(20000);
		usleep(3000);
	}
	return unused;
}

/* Nothing waits for the janitor, which works for as long as the program runs. */
static void background(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, janitor, NULL);
	pin(0);
	for (int i = 0; i < 10; i++) {
		fetch(20000);
		foreground(80000);
	}
}

static sem_t result;

static void *left_branch(void *unused)
{
	pin(0);
	left(350000);
	fetch(300000);
	left(350000);
	sem_post(&result);
	return unused;
}

static void *right_branch(void *unused)
{
	pin(1);
	right(900000);
	if (knob("NEEDS", 0)) {
		sem_wait(&result);
		finish(300000);
	}
	return unused;
}

/* Two nearly equal branches. With NEEDS=1 the right one takes the left one's result. */
static void branches(void)
{
	pthread_t a, b;
	sem_init(&result, 0, 0);
	pthread_create(&a, NULL, left_branch, NULL);
	pthread_create(&b, NULL, right_branch, NULL);
	pthread_join(a, NULL);
	pthread_join(b, NULL);
}

static pthread_mutex_t table_lock[64];

static void *update_table(void *number)
{
	long n = (long)number;
	pthread_mutex_t *lock = &table_lock[knob("SHARD", 0) ? n * 32 : 0];
	double inside = knob("COOL", 0) ? 75 : 350, grain = knob("GRAIN", 1);
	long turns = (long)((knob("COOL", 0) ? 2000 : 1400) * grain);
	pin(n);
	for (long i = 0; i < turns; i++) {
		prepare((500 - inside) / grain * vary(4 * i + n));
		pthread_mutex_lock(lock);
		update(inside / grain * vary(4 * i + n + 2));
		pthread_mutex_unlock(lock);
	}
	return NULL;
}

/* The lock is held for 70% of the work, or with COOL=1 for 15%. SHARD=1 gives each thread its own,
 * and GRAIN=N cuts the work N times as fine. */
static void hotlock(void)
{
	run_threads(2, update_table);
}

static void row(int i, int is_lump)
{
	if (i >= 30)
		sparse(1400 * vary(i));
	else if (!is_lump)
		dense(2400 * vary(i));
	else if (i == 0)
		dense(72000);
}

/* The first 30 rows of 100 are dense. DYNAMIC=1 deals them one at a time, and LUMP=1 gives the
 * first row the work of all 30. */
static void openmp(void)
{
	int is_lump = (int)knob("LUMP", 0);
#pragma omp parallel num_threads(2)
	pin(omp_get_thread_num());
	for (int step = 0; step < 10; step++) {
		between(10000);
		if (knob("DYNAMIC", 0)) {
#pragma omp parallel for schedule(dynamic) num_threads(2)
			for (int i = 0; i < 100; i++)
				row(i, is_lump);
			continue;
		}
#pragma omp parallel for schedule(static) num_threads(2)
		for (int i = 0; i < 100; i++)
			row(i, is_lump);
	}
}

enum { ITEMS = 300, ROOM = 8, ITEM_SIZE = 8192 };

/* With PHASES=1 the first half of the items is dear to consume, and the second dear to produce. */
static void run_stage(long stage, void (*pop)(long queue), void (*push)(long queue))
{
	int phases = (int)knob("PHASES", 0);
	for (int i = 0; i < ITEMS; i++) {
		if (stage > 0)
			pop(stage - 1);
		if (stage == 0)
			produce(vary(i) * (!phases ? 600 : i < ITEMS / 2 ? 100 : 2600));
		else if (stage == 1)
			transform(vary(i + 1000) * 3400);
		else
			consume(vary(i + 2000) * (!phases ? 1600 : i < ITEMS / 2 ? 2600 : 100));
		if (stage < 2)
			push(stage);
	}
}

static struct queue {
	pthread_mutex_t lock;
	pthread_cond_t not_empty, not_full;
	int length;
} queues[2];

static void push_item(long number)
{
	struct queue *queue = &queues[number];
	pthread_mutex_lock(&queue->lock);
	while (queue->length == ROOM)
		pthread_cond_wait(&queue->not_full, &queue->lock);
	queue->length++;
	pthread_cond_signal(&queue->not_empty);
	pthread_mutex_unlock(&queue->lock);
}

static void pop_item(long number)
{
	struct queue *queue = &queues[number];
	pthread_mutex_lock(&queue->lock);
	while (queue->length == 0)
		pthread_cond_wait(&queue->not_empty, &queue->lock);
	queue->length--;
	pthread_cond_signal(&queue->not_full);
	pthread_mutex_unlock(&queue->lock);
}

static void *stage_thread(void *stage)
{
	run_stage((long)stage, pop_item, push_item);
	return NULL;
}

/* Three threads over two bounded queues. */
static void pipeline(void)
{
	run_threads(3, stage_thread);
}

static int ends[2][2];
static char item[ITEM_SIZE];

static void write_item(long number)
{
	if (write(ends[number][1], item, ITEM_SIZE) != ITEM_SIZE)
		_exit(1);
}

static void read_item(long number)
{
	for (long got = 0, more; got < ITEM_SIZE; got += more)
		if ((more = read(ends[number][0], item + got, ITEM_SIZE - got)) <= 0)
			_exit(1);
}

/* The same as three processes over two pipes, each of which holds 8 items. */
static void pipes(void)
{
	if (pipe(ends[0]) || pipe(ends[1]))
		exit(1);
	for (long stage = 0; stage < 3; stage++) {
		if (fork())
			continue;
		run_stage(stage, read_item, write_item);
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
}

enum { JOBS = 151 };
static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER, all_done = PTHREAD_COND_INITIALIZER;
static int next_job = JOBS, finished, is_closing;

static void *take_jobs(void *number)
{
	pin((long)number);
	pthread_mutex_lock(&pool_lock);
	for (;;) {
		while (next_job == JOBS && !is_closing)
			pthread_cond_wait(&has_work, &pool_lock);
		if (is_closing)
			break;
		int job = next_job++;
		pthread_mutex_unlock(&pool_lock);
		if (job == 0)
			long_job(200000);
		else
			short_job(2000 * vary(job));
		pthread_mutex_lock(&pool_lock);
		if (++finished == JOBS)
			pthread_cond_signal(&all_done);
	}
	pthread_mutex_unlock(&pool_lock);
	return NULL;
}

/* Each of 4 batches is one long job and then 150 short ones. */
static void pool(void)
{
	pthread_t threads[2];
	for (long i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, take_jobs, (void *)i);
	pthread_mutex_lock(&pool_lock);
	for (int batch = 0; batch < 4; batch++) {
		next_job = finished = 0;
		pthread_cond_broadcast(&has_work);
		while (finished < JOBS)
			pthread_cond_wait(&all_done, &pool_lock);
	}
	is_closing = 1;
	pthread_cond_broadcast(&has_work);
	pthread_mutex_unlock(&pool_lock);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
	static const struct named_case cases[] = {CASE(forkjoin), CASE(background), CASE(branches),
						  CASE(hotlock),  CASE(openmp),	    CASE(pipeline),
						  CASE(pipes),	  CASE(pool),	    {0}};
	return run_case(cases, argc > 1 ? argv[1] : NULL);
}
