/* Makes LLVM's OpenMP runtime emit ITT calls: three parallel regions, loops,
 * barriers, critical, single, a lock and tasks. No ITT call of its own. */
#include <omp.h>
#include <stdio.h>

__attribute__((noinline)) static unsigned burn(unsigned rounds)
{
	volatile unsigned x = 1;
	while (rounds--)
		x = x * 1664525u + 1013904223u;
	return x;
}

/* Thread n works n+1 units, so the others wait for the last at the barrier. */
static void unbalanced(void)
{
#pragma omp parallel num_threads(4)
	{
		burn(2000000u * (unsigned)(omp_get_thread_num() + 1));
#pragma omp barrier
		burn(1000000);
	}
}

static void loops(void)
{
#pragma omp parallel num_threads(4)
	{
#pragma omp for schedule(static)
		for (int i = 0; i < 100; i++)
			burn(100000);
#pragma omp for schedule(dynamic, 5)
		for (int i = 0; i < 200; i++)
			burn(100000);
	}
}

static void locks_and_tasks(void)
{
	omp_lock_t lock;
	omp_init_lock(&lock);
#pragma omp parallel num_threads(4)
	{
#pragma omp critical(tally)
		burn(4000000);
		omp_set_lock(&lock);
		burn(4000000);
		omp_unset_lock(&lock);
#pragma omp single
		for (int i = 0; i < 8; i++) {
#pragma omp task
			burn(1000000);
		}
	}
	omp_destroy_lock(&lock);
}

int main(void)
{
	for (int i = 0; i < 5; i++)
		unbalanced();
	for (int i = 0; i < 3; i++)
		loops();
	locks_and_tasks();
	puts("done");
	return 0;
}
