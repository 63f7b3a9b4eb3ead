/* Says that it is ready, and counts SIGINTs until soon after the first; or locks its memory.
 * Run: ./signalled [lock] */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile sig_atomic_t count;

static void on_signal(int number)
{
	count += number == SIGINT;
}

int main(int argc, char **argv)
{
	if (argc > 1)
		return mlockall(MCL_CURRENT | MCL_FUTURE) != 0;
	signal(SIGINT, on_signal);
	puts("ready");
	fflush(stdout);
	while (!count)
		usleep(10000);
	for (int i = 0; i < 30; i++)
		usleep(10000);
	printf("%d\n", count);
	return 0;
}
