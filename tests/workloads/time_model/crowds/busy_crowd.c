/* Many threads wake at once and compute on two CPUs, in `early` and then in `late`.
 * Run: ./busy_crowd THREADS SECONDS [wait]. With `wait` it prints a line once the threads exist,
 * and reads one before they start. In the end it prints the CPU time of each function and of all.
 */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>

static pthread_barrier_t gate;
static double halfway, end;
static atomic_long early_ns, late_ns;

/* By the wall clock, since reading the CPU clock is a system call that gives up the CPU. */
#define SPIN_UNTIL(time)                             \
	while (seconds_on(CLOCK_MONOTONIC) < (time)) \
		for (int i_ = 0; i_ < 50000; i_++)   \
	__asm__ volatile("")

KEEP static void early(void)
{
	SPIN_UNTIL(halfway);
}

KEEP static void late(void)
{
	SPIN_UNTIL(end);
}

KEEP static void *work(void *unused)
{
	pthread_barrier_wait(&gate);
	double began = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	early();
	double turned = seconds_on(CLOCK_THREAD_CPUTIME_ID);
	late();
	early_ns += (long)((turned - began) * 1e9);
	late_ns += (long)((seconds_on(CLOCK_THREAD_CPUTIME_ID) - turned) * 1e9);
	return unused;
}

int main(int argc, char **argv)
{
	static pthread_t threads[4000];
	int count = atoi(argv[1]);
	keep_to_cpus(0, 2);
	pthread_barrier_init(&gate, NULL, (unsigned)count + 1);
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, work, NULL))
			abort();
	if (argc > 3 && (puts("ready") < 0 || fflush(stdout) || getchar() == EOF))
		abort();
	end = seconds_on(CLOCK_MONOTONIC) + atof(argv[2]);
	halfway = end - atof(argv[2]) / 2;
	pthread_barrier_wait(&gate);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("{\"early\":%f,\"late\":%f,\"all\":%f}\n", (double)early_ns / 1e9,
	       (double)late_ns / 1e9, seconds_on(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
