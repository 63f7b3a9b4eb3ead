/* An unbalanced loop: row i of a triangle has i elements. docs/regions.md walks through it.
 * Build: cc -O2 -g -fopenmp triangle.c -o triangle -lm */
#include <math.h>
#include <stdio.h>

#ifndef SCHEDULE
#define SCHEDULE static
#endif

enum { BODIES = 5000, STEPS = 30 };

static double position[BODIES], energy[BODIES];

static void interact(void)
{
#pragma omp parallel for schedule(SCHEDULE)
	for (int i = 0; i < BODIES; i++) {
		double sum = 0;
		for (int j = 0; j < i; j++)
			sum += 1 / sqrt(fabs(position[i] - position[j]) + 1);
		energy[i] = sum;
	}
}

int main(void)
{
	for (int step = 0; step < STEPS; step++) {
		for (int i = 0; i < BODIES; i++)
			position[i] += sin(i + energy[i]);
		interact();
	}
	printf("%.3f\n", energy[BODIES - 1]);
	return 0;
}
