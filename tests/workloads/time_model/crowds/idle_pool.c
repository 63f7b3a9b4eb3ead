/* Starts 200 threads that only wait, and returns at once. It prints the CPU time that it has used.
 */
#include "truth.h"
#include <pthread.h>

KEEP static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(void)
{
	pthread_t thread;
	for (int i = 0; i < 200; i++)
		if (pthread_create(&thread, NULL, idle, NULL))
			abort();
	printf("%f\n", seconds_on(CLOCK_PROCESS_CPUTIME_ID));
	return 0;
}
