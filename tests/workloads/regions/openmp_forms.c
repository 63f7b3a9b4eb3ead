// The rarer ways into libgomp, each in a function of its own. It prints what each computed.
#include <omp.h>
#include <stdio.h>

#define FORM __attribute__((noinline)) static long

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads);
void GOMP_parallel_end(void);
void old_init(int *lock), old_set(int *lock), old_unset(int *lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0\n"
	".symver old_set, omp_set_nest_lock@OMP_1.0\n"
	".symver old_unset, omp_unset_nest_lock@OMP_1.0");

static int old_lock[4] = {0, 0, 7, 7}; // It has 8 bytes, where today's has 16.

static void old_body(void *sum)
{
	old_set(old_lock);
	*(long *)sum += omp_get_thread_num() + 1;
	old_unset(old_lock);
}

FORM before_gcc_4_9(void)
{
	long sum = 0;
	old_init(old_lock);
	GOMP_parallel_start(old_body, &sum, 2);
	old_body(&sum);
	GOMP_parallel_end();
	return sum * old_lock[2] * old_lock[3];
}

static long cells[100];

FORM combined_loops(void)
{
#pragma omp parallel for num_threads(2) schedule(dynamic, 7)
	for (int i = 3; i < 100; i += 2)
		cells[i] += i;
#pragma omp parallel for num_threads(2) schedule(runtime)
	for (int i = 5; i < 90; i += 3)
		cells[i] += 1000;
	long sum = 0;
	for (int i = 0; i < 100; i++)
		sum += cells[i];
	return sum;
}

FORM task_reduction(void)
{
	long sum = 0;
#pragma omp parallel num_threads(2) reduction(task, + : sum)
#pragma omp task in_reduction(+ : sum)
	sum += 21;
	return sum;
}

FORM cancelled(void)
{
	long passed = 0;
#pragma omp parallel num_threads(2)
	{
#pragma omp cancel parallel if (omp_get_thread_num() == 0)
#pragma omp barrier
		passed = 1;
	}
	return passed;
}

FORM odd_tasks(int length)
{
	long sum = 0;
	char varying[length];
	_Alignas(128) char aligned[128] = {5};
	varying[length - 1] = 3;
#pragma omp parallel num_threads(2)
#pragma omp single
	{
		omp_event_handle_t event = 0;
#pragma omp task detach(event) depend(out : sum)
		{
			sum = 1;
			omp_fulfill_event(event);
		}
#pragma omp task firstprivate(varying, aligned) depend(inout : sum)
		sum += 10 * varying[length - 1] + 100 * aligned[0];
#pragma omp task if (0) depend(inout : sum)
		sum *= 2;
	}
	return sum;
}

int main(void)
{
	printf("%ld\n", before_gcc_4_9());
	printf("%ld\n", combined_loops());
	printf("%ld\n", task_reduction());
	printf("%ld\n", cancelled());
	printf("%ld\n", odd_tasks(1001));
	return 0;
}
