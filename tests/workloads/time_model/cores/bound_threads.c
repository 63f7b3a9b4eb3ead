/* bound_threads SECONDS CPU...: a thread for each CPU, counted among those that are allowed, uses
 * that much time there. The main thread stays unbound, and first works for 50 ms. */
#define _GNU_SOURCE
#include "cpus.h"
#include "truth.h"
#include <pthread.h>

static double seconds;

KEEP static void *solve(void *cpu)
{
	move_to_own_cpu(atol(cpu));
	SPAN("solve", BURN(seconds));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[16];
	seconds = atof(argv[1]);
	BURN(0.05);
	for (int i = 2; i < argc; i++)
		pthread_create(&threads[i], NULL, solve, argv[i]);
	for (int i = 2; i < argc; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
