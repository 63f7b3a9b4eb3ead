/* To be run in a control group whose CPU quota is half a core (50 ms in each 100 ms), on an idle
 * machine. `prepare` uses 0.4 s of CPU alone, and then `solve` 0.2 s in each of two threads. Right
 * result: about half the run is spent throttled, the quota is named as the cause, and no gain is
 * promised from spreading `prepare` over more cores, since there would be none. Build: cc -O2 -g
 * -pthread quota.c -o quota */
#include "truth.h"
#include <pthread.h>

KEEP static void prepare(void)
{
	SPAN("prepare", BURN(0.4));
}
KEEP static void *solve(void *arg)
{
	SPAN("solve", BURN(0.2));
	return arg;
}

int main(void)
{
	pthread_t threads[2];
	prepare();
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, solve, NULL);
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
