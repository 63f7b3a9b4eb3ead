/* Serial work between uneven OpenMP regions, in which the second thread is the late one. */
#include "truth.h"
#include <omp.h>

KEEP static void spread(void)
{
#pragma omp parallel num_threads(2)
	SPAN("share", BURN(omp_get_thread_num() ? 0.02 : 0.005));
}

KEEP static void between(void)
{
	SPAN("between", BURN(0.03));
}

int main(void)
{
	for (int step = 0; step < 6; step++) {
		spread();
		between();
	}
	return 0;
}
