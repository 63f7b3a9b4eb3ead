/* Time spent inside the kernel belongs to the function that asked for it. Each function takes about
 * a third of the run; a profiler that sees user mode only gives nearly all of it to `compute`.
 * Build: cc -O2 -g kernel_time.c -o kernel_time */
#include "truth.h"
#include <fcntl.h>
#include <sys/mman.h>

enum { BYTES = 16 << 20, PAGE = 4096, ROUNDS = 20 };
static const double SLICE = 0.03;
static char buffer[1 << 20];

KEEP static void compute(void)
{
	BURN(SLICE);
}

KEEP static void read_zeros(int fd)
{
	double until = seconds_on(CLOCK_MONOTONIC) + SLICE;
	while (seconds_on(CLOCK_MONOTONIC) < until)
		if (read(fd, buffer, sizeof buffer) < 0)
			abort();
}

KEEP static void touch_pages(void)
{
	double until = seconds_on(CLOCK_MONOTONIC) + SLICE;
	while (seconds_on(CLOCK_MONOTONIC) < until) {
		volatile char *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
					    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		for (size_t at = 0; at < BYTES; at += PAGE)
			pages[at] = 1;
		munmap((void *)pages, BYTES);
	}
}

int main(void)
{
	int fd = open("/dev/zero", O_RDONLY);
	for (int round = 0; round < ROUNDS; round++) {
		SPAN("compute", compute());
		SPAN("read_zeros", read_zeros(fd));
		SPAN("touch_pages", touch_pages());
	}
	return 0;
}
