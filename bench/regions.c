/* Times 100,000 parallel regions of 10 us on two threads. Prints one JSON object. */
#include <stdio.h>
#include <time.h>

enum { REGIONS = 100000 };

static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

int main(void)
{
	double begin = now();
	for (int i = 0; i < REGIONS; i++) {
#pragma omp parallel num_threads(2)
		for (double until = now() + 10e-6; now() < until;) {
		}
	}
	printf("{\"time\": %f}\n", now() - begin);
	return 0;
}
