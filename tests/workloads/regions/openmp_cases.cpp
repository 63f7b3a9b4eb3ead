// OpenMP's other constructs. What it prints must be the same under a profiler.
#include <vector>
#ifndef __clang__
#include <atomic>
using std::atomic_int;
#endif
#include "truth.h"
#include <omp.h>

namespace grid
{

KEEP void sweep()
{
#pragma omp parallel num_threads(2)
	for (int round = 0; round < 5; round++) {
#pragma omp for schedule(static)
		for (int i = 0; i < 2; i++)
			SPAN("sweep_work", BURN(i ? 0.012 : 0.002));
	}
}

} // namespace grid

KEEP static int inner()
{
	int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
	{
		BURN(0.005);
		sum += 1;
	}
	return sum;
}

KEEP static int outer()
{
	int sum = 0;
	omp_set_max_active_levels(2);
#pragma omp parallel num_threads(2) reduction(+ : sum)
	sum += inner();
	return sum;
}

KEEP static void chore()
{
	SPAN("chore", BURN(0.01));
}

KEEP static void farm()
{
#pragma omp parallel num_threads(2)
#pragma omp single nowait
	for (int i = 0; i < 10; i++) {
#pragma omp task
		chore();
	}
}

static omp_lock_t door;

KEEP static void take_turns()
{
	omp_init_lock(&door);
#pragma omp parallel num_threads(2)
	{
		int is_first = omp_get_thread_num() == 0;
		if (is_first)
			omp_set_lock(&door);
#pragma omp barrier
		if (is_first)
			usleep(30000);
		else
			SPAN("door", omp_set_lock(&door));
		omp_unset_lock(&door);
	}
	omp_destroy_lock(&door);
}

static long fibonacci(int n)
{
	long a = n, b = 0;
	if (n < 2)
		return n;
#pragma omp task shared(a)
	a = fibonacci(n - 1);
#pragma omp task shared(b) untied
	b = fibonacci(n - 2);
#pragma omp taskwait
	return a + b;
}

KEEP static void all_the_rest()
{
	std::vector<long> copied(100, 3);
	long sum = 0, order = 0, reduced = 0, counted = 0, chained = 1;
#pragma omp parallel for num_threads(2) schedule(dynamic, 3) ordered
	for (int i = 0; i < 20; i++) {
#pragma omp ordered
		order = order * 3 % 1000003 + i;
	}
#pragma omp parallel sections num_threads(2) reduction(+ : sum)
	{
		sum += 1;
#pragma omp section
		sum += 2;
	}
#pragma omp parallel num_threads(2)
	{
		long told = 0;
#pragma omp single copyprivate(told)
		told = fibonacci(12);
#pragma omp critical
		counted += told;
#pragma omp single
		{
#pragma omp taskloop firstprivate(copied) reduction(+ : reduced) grainsize(7)
			for (int i = 0; i < 100; i++)
				reduced += copied[i] * i;
#pragma omp taskgroup
			for (int i = 1; i < 6; i++) {
#pragma omp task depend(inout : chained) firstprivate(copied)
				chained = chained * copied[i] + i;
			}
		}
	}
	printf("results %ld %ld %ld %ld %ld\n", order, sum, counted, reduced, chained);
}

int main()
{
	grid::sweep();
	farm();
	take_turns();
	all_the_rest();
	printf("results %d\n", outer());
}
