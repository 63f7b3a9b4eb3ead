// A library whose one region gives 2222 only if all its calls reach the same OpenMP runtime.
#include <omp.h>

static omp_nest_lock_t lock;

#ifndef RUN
#define RUN run
#endif

int RUN(void)
{
	int sum = 0, locked = 0, tasks = 0, seen = 0;
	omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(2)
	{
#pragma omp critical
		sum += omp_get_thread_num() * 2;
		omp_set_nest_lock(&lock);
		locked += 5 * omp_test_nest_lock(&lock);
		omp_unset_nest_lock(&lock);
		omp_unset_nest_lock(&lock);
#pragma omp task
#pragma omp atomic
		tasks += 100;
#pragma omp barrier
#pragma omp critical(seen)
		seen += 5 * tasks;
	}
	omp_destroy_nest_lock(&lock);
	return sum + locked + tasks + seen;
}

#ifdef AT_LOAD
// The loader's lock is held meanwhile.
__attribute__((constructor)) static void run_at_load(void)
{
	RUN();
}
#endif

/** Ends the pool's threads, which must not outlive their runtime. */
int rest(void)
{
	return omp_pause_resource_all(omp_pause_hard);
}

/** For a child of fork, where libomp 14 crashes in omp_set_nest_lock even with no profiler. */
int plain(void)
{
	int sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp task
#pragma omp atomic
	sum += 1111;
	return sum;
}

/** A critical section outside any region. */
int alone(void)
{
	static volatile int result;
#pragma omp critical
	result = 0;
	return result;
}
