/* Work that would keep step with a sampling clock.
 * Run: ./in_step paced SECONDS_A_CYCLE, or ./in_step threads SECONDS_A_THREAD */
#include "truth.h"
#include <fcntl.h>
#include <pthread.h>
#include <string.h>

static const double RUN = 0.8;
static double length;
static int zeros;

/* BURN is too coarse for this. */
#define REPEAT_FOR(seconds, ...)                                      \
	for (double until_ = seconds_on(CLOCK_MONOTONIC) + (seconds); \
	     seconds_on(CLOCK_MONOTONIC) < until_;)                   \
	__VA_ARGS__

#define COMPUTE                           \
	for (int i_ = 0; i_ < 5000; i_++) \
	__asm__ volatile("")

static char buffer[1 << 15];

KEEP static void load(void)
{
	REPEAT_FOR(0.35 * length, if (read(zeros, buffer, sizeof buffer) < 0) abort());
}

KEEP static void store(void)
{
	REPEAT_FOR(0.35 * length, if (read(zeros, buffer, sizeof buffer) < 0) abort());
}

static void run_paced(void)
{
	zeros = open("/dev/zero", O_RDONLY);
	struct timespec next;
	clock_gettime(CLOCK_MONOTONIC, &next);
	for (int cycle = 0; cycle < RUN / length; cycle++) {
		SPAN("load", load());
		SPAN("store", store());
		next.tv_nsec += (long)(length * 1e9 + 0.5);
		next.tv_sec += next.tv_nsec / 1000000000;
		next.tv_nsec %= 1000000000;
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
	}
}

KEEP static void parse(void)
{
	REPEAT_FOR(length / 3, COMPUTE);
}

KEEP static void solve(void)
{
	REPEAT_FOR(length / 3, COMPUTE);
}

KEEP static void emit(void)
{
	REPEAT_FOR(length / 3, COMPUTE);
}

KEEP static void *run_job(void *unused)
{
	SPAN("parse", parse());
	SPAN("solve", solve());
	SPAN("emit", emit());
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	length = atof(argv[2]);
	if (strcmp(argv[1], "paced") == 0) {
		run_paced();
		return 0;
	}
	for (int job = 0; job < RUN / length; job++) {
		pthread_t thread;
		pthread_create(&thread, NULL, run_job, NULL);
		pthread_join(thread, NULL);
	}
	return 0;
}
