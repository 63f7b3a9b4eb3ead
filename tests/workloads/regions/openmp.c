/* Fork-join with OpenMP and no annotation: a balanced region, an unbalanced one whose 13th instance
 * is an outlier, and two named critical sections of which `ledger` is the contended one. Build: gcc
 * -O2 -g -fopenmp openmp.c -o openmp_gcc ; clang -O2 -g -fopenmp openmp.c -o openmp_clang */
#include "truth.h"
#include <omp.h>

enum { STEPS = 20, SLOW_STEP = 13 };

KEEP static void smooth(void)
{
#pragma omp parallel num_threads(2)
	SPAN("smooth_work", BURN(0.015));
}

KEEP static void refine(int step)
{
#pragma omp parallel num_threads(2)
	SPAN("refine_work", BURN(omp_get_thread_num() == 0 ? 0.005
				 : step == SLOW_STEP	   ? 0.15
							   : 0.025));
}

KEEP static void account(void)
{
#pragma omp parallel num_threads(2)
	{
		struct span waiting = span_begin("ledger");
#pragma omp critical(ledger)
		{
			span_end(waiting);
			BURN(0.01);
		}
#pragma omp critical(audit)
		__asm__ volatile("");
	}
}

int main(void)
{
	for (int step = 1; step <= STEPS; step++) {
		SPAN("smooth", smooth());
		SPAN("refine", refine(step));
		SPAN("account", account());
	}
	return 0;
}
