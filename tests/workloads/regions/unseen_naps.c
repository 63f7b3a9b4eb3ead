/* Sleeps past libc's wrappers, so that most waits must borrow a stack: many times inside a parallel
 * region, and once outside it. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static void nap(void)
{
	syscall(SYS_nanosleep, &(struct timespec){0, 300000}, NULL);
}

__attribute__((noinline)) static void doze(void)
{
#pragma omp parallel num_threads(2)
	for (int i = 0; i < 100; i++)
		nap();
}

int main(void)
{
	doze();
	nap();
	doze();
	return 0;
}
