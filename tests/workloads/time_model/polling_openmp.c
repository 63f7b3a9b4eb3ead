/* Serial and parallel steps in turn. Linked statically, only samples show the workers' polling. */
#include "cases.h"

WORK(serial_step, 0.004)
WORK(parallel_step, 0.004)

int main(void)
{
	for (int round = 0; round < 50; round++) {
		serial_step();
#pragma omp parallel num_threads(2)
		parallel_step();
	}
	return 0;
}
